package io.cdioutbox.internal.platform;

import static io.cdioutbox.internal.platform.Payara.call;

import jakarta.transaction.NotSupportedException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/**
 * While {@code @Transactional} commits, Payara's ordinary data source hands out connections in autocommit, so an event
 * written then would outlive a rollback. The outbox takes the variant that Payara gives its JPA provider, which follows
 * the thread's transaction to the end. GlassFish is the same.
 */
final class PayaraDataSources {
    private static final String APPLICATIONS_OWN = "java:app/";

    private PayaraDataSources() {}

    /** Tells whether a name can have that variant. An alias may still lead to the ordinary one. */
    static boolean canUse(String name) {
        return !name.startsWith("java:")
                || name.equals(DataSourceChoice.SERVER_DEFAULT)
                || (name.startsWith(APPLICATIONS_OWN) && Payara.isRunning());
    }

    static String refusal(String name) {
        return "through %s, %s would write events outside a transaction that is committing."
                        .formatted(name, Payara.isRunning() ? "Payara" : "GlassFish")
                + " Name the data source itself, not a reference to it, by a name such as jdbc/shop"
                + (Payara.isRunning() ? " or java:app/jdbc/shop." : ".");
    }

    static JndiResource<DataSource> named(String name, Optional<PayaraApplication> payara) {
        if (name.startsWith(APPLICATIONS_OWN)) {
            PayaraApplication application = payara.orElseThrow();
            application.bindDataSources();
            return new JndiResource<>(DataSource.class, own -> application.lookUp(own, forJpa()), List.of(name));
        }
        // The standard name of the default data source has no such variant.
        String global = name.equals(DataSourceChoice.SERVER_DEFAULT) ? "jdbc/__default" : name;
        return new JndiResource<>(DataSource.class, PayaraDataSources::lookUp, List.of(global));
    }

    /** Only the right variant joins a transaction that the bare manager began. The thread must have none. */
    static boolean followsTheThread(DataSource dataSource, TransactionManager manager) {
        try {
            manager.begin();
            try {
                dataSource.getConnection().close();
                Collection<?> joined = call(manager.getTransaction(), "getAllParticipatingPools");
                return !joined.isEmpty();
            } finally {
                manager.rollback();
            }
        } catch (NotSupportedException | SystemException | SQLException e) {
            throw new IllegalStateException("The data source could not be tried in a transaction", e);
        }
    }

    @SuppressWarnings("BanJNDI") // The name comes from the application's own configuration.
    private static Object lookUp(String name) throws NamingException {
        return new InitialContext(forJpa()).lookup(name);
    }

    @SuppressWarnings("JdkObsolete") // JNDI takes only a Hashtable.
    private static Hashtable<String, String> forJpa() {
        return new Hashtable<>(Map.of("com.sun.enterprise.connectors.jndisuffix", "__pm"));
    }
}
