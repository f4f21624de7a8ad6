package io.cdioutbox.internal.platform.payara;

import static io.cdioutbox.internal.platform.payara.ServerInternals.call;
import static io.cdioutbox.internal.platform.payara.ServerInternals.field;

import io.cdioutbox.internal.platform.DataSourceChoice;
import io.cdioutbox.internal.platform.JndiResource;
import io.cdioutbox.internal.platform.StandardPlatform;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Hashtable;
import java.util.Map;
import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/**
 * GlassFish. While {@code @Transactional} commits, its ordinary data source hands out connections in autocommit, so an
 * event written then would survive a rollback. The outbox therefore uses the variant of the data source that the server
 * gives to its JPA provider. That variant stays in the thread's transaction to the end.
 */
public class GlassFishPlatform extends StandardPlatform {
    private static final String WRAPPED = " For a tenant, return what JNDI has under such a name. To wrap that, look it"
            + " up with the JNDI environment property com.sun.enterprise.connectors.jndisuffix=__pm.";

    private final JndiResource<TransactionManager> manager =
            service(TransactionManager.class, "java:appserver/TransactionManager");

    @Override
    protected JndiResource<?> transactionService() {
        return manager;
    }

    @Override
    public UserTransaction userTransaction() {
        return new ManagerUserTransaction(manager.get());
    }

    @Override
    public boolean surelyFiresStartup() {
        return true;
    }

    /** No {@code java:} name has the JPA variant, so the default data source is looked up by its global name. */
    @Override
    @SuppressWarnings("BanJNDI") // The name comes from the application's own configuration.
    protected JndiResource.Lookup dataSourceLookup(String name) throws DataSourceChoice.Refused {
        String global = name.equals(DataSourceChoice.SERVER_DEFAULT) ? "jdbc/__default" : name;
        if (global.startsWith("java:")) {
            throw new DataSourceChoice.Refused(problemOfName(name));
        }
        return unused -> new InitialContext(jpaVariant()).lookup(global);
    }

    /**
     * Looks up the JPA variant of one of the server's own data sources, by the name that it was found under. Anything else
     * is left for {@link #dataSourceFlaw} to try. So is a name that leads to another pool from here.
     */
    @Override
    public DataSource adapt(DataSource dataSource) {
        try {
            Object connections = connectionManagerOf(dataSource);
            String name = field(connections, "jndiName").toString();
            Object variant = dataSourceLookup(name).find(name);
            return field(connectionManagerOf(variant), "poolInfo").equals(field(connections, "poolInfo"))
                    ? (DataSource) variant
                    : dataSource;
        } catch (ReflectiveOperationException | NamingException | DataSourceChoice.Refused | RuntimeException e) {
            return dataSource;
        }
    }

    /** Payara and GlassFish name the field differently. */
    private static Object connectionManagerOf(Object dataSource) throws ReflectiveOperationException {
        return field(dataSource, "cm", "connectionManager");
    }

    /**
     * An alias can still lead to the ordinary data source. Only the JPA variant joins a transaction that the manager
     * began by itself, so this tries one. The thread must have no transaction.
     */
    @Override
    public Optional<String> dataSourceFlaw(DataSource dataSource) {
        TransactionManager transactions = manager.get();
        try {
            transactions.begin();
            try {
                dataSource.getConnection().close();
                Collection<?> joined = call(transactions.getTransaction(), "getAllParticipatingPools");
                return joined.isEmpty() ? Optional.of(problemOfName("this name") + WRAPPED) : Optional.empty();
            } finally {
                transactions.rollback();
            }
        } catch (NotSupportedException | SystemException | SQLException e) {
            throw new IllegalStateException("The data source could not be tried in a transaction", e);
        }
    }

    String problemOfName(String name) {
        return problemOfName(name, "GlassFish", "jdbc/shop");
    }

    static String problemOfName(String name, String server, String examples) {
        return "through " + name + ", " + server + " would write events outside a transaction that is committing."
                + " Name the data source itself, not a reference to it, by a name such as " + examples + ".";
    }

    /** The JNDI environment that selects the JPA variant. */
    @SuppressWarnings("JdkObsolete") // JNDI takes only a Hashtable.
    static Hashtable<String, String> jpaVariant() {
        return new Hashtable<>(Map.of("com.sun.enterprise.connectors.jndisuffix", "__pm"));
    }
}
