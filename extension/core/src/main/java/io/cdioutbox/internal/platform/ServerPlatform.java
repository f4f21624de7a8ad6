package io.cdioutbox.internal.platform;

import io.cdioutbox.internal.platform.DataSourceChoice.Chosen;
import io.cdioutbox.internal.platform.DataSourceChoice.Refused;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A Jakarta EE server, reached through JNDI. The deploying thread makes it and chooses its data source; after that any
 * thread may use it.
 *
 * <p>Each service has its standard name first. The others are for threads that belong to no component, such as the one
 * that starts an EAR, where {@code java:comp} is empty.
 */
public final class ServerPlatform implements Platform {
    private final Optional<PayaraApplication> payara =
            Payara.isRunning() ? Optional.of(new PayaraApplication()) : Optional.empty();
    private final boolean payaraOrGlassFish = Payara.isRunningOrGlassFish();
    private final JndiResource<TransactionManager> payarasManager =
            new JndiResource<>(TransactionManager.class, "java:appserver/TransactionManager");
    private final JndiResource<UserTransaction> userTransaction = payaraOrGlassFish
            ? new JndiResource<>(
                    UserTransaction.class,
                    unused -> new ManagedTransactions(payarasManager.get()),
                    List.of("its transaction manager"))
            : new JndiResource<>(UserTransaction.class, "java:comp/UserTransaction", "java:jboss/UserTransaction");
    private final JndiResource<TransactionSynchronizationRegistry> registry = new JndiResource<>(
            TransactionSynchronizationRegistry.class,
            "java:comp/TransactionSynchronizationRegistry",
            "java:jboss/TransactionSynchronizationRegistry");
    private final JndiResource<ScheduledExecutorService> scheduler = new JndiResource<>(
            ScheduledExecutorService.class,
            "java:comp/DefaultManagedScheduledExecutorService",
            "java:jboss/ee/concurrency/scheduler/default");
    private final JndiResource<ThreadFactory> threads = new JndiResource<>(
            ThreadFactory.class, "java:comp/DefaultManagedThreadFactory", "java:jboss/ee/concurrency/factory/default");

    private final Set<PersistenceUnit> units = new LinkedHashSet<>();
    private final List<String> unreadable = new ArrayList<>();
    private volatile @Nullable NamedDataSource chosen;

    private record NamedDataSource(String name, JndiResource<DataSource> resource) {}

    private ServerPlatform() {}

    /** The class loader of the whole application that the calling thread is deploying. */
    public static ClassLoader deployingLoader() {
        return Payara.isRunning()
                ? new PayaraApplication().classLoader()
                : Thread.currentThread().getContextClassLoader();
    }

    /** Reads the {@code persistence.xml} files that the application's class loader sees. */
    public static ServerPlatform discover(ClassLoader application) {
        var platform = new ServerPlatform();
        platform.readUnits(application);
        return platform;
    }

    /** Only a lack that is certain counts: a name that this thread cannot see may still be there for another. */
    @Override
    public Optional<String> unsupported() {
        if (scheduler.resolve() && threads.resolve()) {
            return Optional.empty();
        }
        if (WildFly.isRunning()) {
            return WildFly.hasConcurrency() ? Optional.empty() : Optional.of(WildFly.NO_CONCURRENCY);
        }
        return OptionalApi.CONCURRENCY.isPresent() && JndiResource.hasProvider()
                ? Optional.empty()
                : Optional.of(JndiResource.NO_SERVER);
    }

    @Override
    public List<String> chooseDataSource(Optional<String> configuredName) {
        if (configuredName.isEmpty() && !unreadable.isEmpty()) {
            return List.copyOf(unreadable);
        }
        DataSourceChoice choice = configuredName
                .map(name -> DataSourceChoice.configured(name, units))
                .orElseGet(() -> DataSourceChoice.among(units));
        if (choice instanceof Refused refused) {
            return List.of(refused.problem());
        }
        String name = ((Chosen) choice).name();
        if (payaraOrGlassFish && !PayaraDataSources.canUse(name)) {
            return List.of("outbox.datasource: " + PayaraDataSources.refusal(name));
        }
        chosen = new NamedDataSource(
                name,
                payaraOrGlassFish ? PayaraDataSources.named(name, payara) : new JndiResource<>(DataSource.class, name));
        return List.of();
    }

    /** Tells which of an EAR's modules have beans in this CDI container, by their class loaders. */
    public void selectModules(Set<ClassLoader> loaders) {
        payara.ifPresent(application -> application.select(loaders));
    }

    /** Given the handlers in WARs whose events are no WAR's own, tells which of them other WARs would not reach. */
    public List<String> problemsOfReach(List<String> handlers) {
        return payara.stream()
                .flatMap(application -> application.cutOff(handlers).stream())
                .map(handler -> handler + ": Payara gives each WAR of this EAR a CDI container of its own, so what"
                        + " another WAR fires would not be stored for it. Deploy with the property"
                        + " fish.payara.ear-combined-cdi-deployment=true, or move the handler to the EAR's lib.")
                .toList();
    }

    /** Tells whether the handlers of a class, which is no session bean, could not use its entity manager. */
    public Optional<String> problemOfUnit(Class<?> beanClass) {
        return payara.filter(application -> application.missesItsUnit(beanClass))
                .map(unused ->
                        beanClass.getName() + ": on Payara its handlers run in a WAR, and no WAR sees the unit of"
                                + " its @PersistenceContext. Make it a session bean, such as a @Stateless one.");
    }

    @Override
    public boolean resolve() {
        NamedDataSource dataSource = chosen;
        return dataSource != null
                && Stream.of(dataSource.resource(), userTransaction, registry, scheduler, threads)
                        .map(JndiResource::resolve)
                        .reduce(true, Boolean::logicalAnd);
    }

    @Override
    public boolean isStarting() {
        return payara.filter(application -> !application.hasStarted()).isPresent();
    }

    @Override
    public boolean isStartingAnEar() {
        return isStarting() && payara.orElseThrow().isEar();
    }

    @Override
    public boolean surelyFiresStartup() {
        return payaraOrGlassFish || WildFly.isRunning() || System.getProperty("wlp.install.dir") != null;
    }

    @Override
    public boolean mayStartSingletonsLater() {
        return !WildFly.isRunning();
    }

    @Override
    public boolean isSuspended() {
        return WildFly.isRunning() && WildFly.isSuspended();
    }

    @Override
    public void runInModuleOf(Class<?> type, Runnable work) {
        payara.ifPresentOrElse(application -> application.runInModuleOf(type, work), work);
    }

    @Override
    public Optional<String> dataSourceFlaw() {
        return !payaraOrGlassFish || PayaraDataSources.followsTheThread(dataSource(), payarasManager.get())
                ? Optional.empty()
                : Optional.of(PayaraDataSources.refusal("this name"));
    }

    @Override
    public DataSource dataSource() {
        return chosen().resource().get();
    }

    @Override
    public String dataSourceName() {
        return chosen().name();
    }

    @Override
    public UserTransaction userTransaction() {
        return userTransaction.get();
    }

    @Override
    public TransactionSynchronizationRegistry transactionRegistry() {
        return registry.get();
    }

    @Override
    public ScheduledExecutorService scheduler() {
        return scheduler.get();
    }

    @Override
    public ThreadFactory threads() {
        return threads.get();
    }

    /**
     * Outside JTA, Liberty keeps a closed connection for its thread until that thread ends or begins a transaction. Idle
     * workers would hold the whole pool.
     */
    @Override
    public void releaseConnections() {
        UserTransaction transaction = userTransaction();
        if (transaction.getClass().getName().startsWith("com.ibm.")) {
            try {
                transaction.begin();
                transaction.commit();
            } catch (Exception e) {
                throw new IllegalStateException("An empty transaction failed", e);
            }
        }
    }

    private NamedDataSource chosen() {
        NamedDataSource dataSource = chosen;
        if (dataSource == null) {
            throw new IllegalStateException("The outbox has no data source before the deployment is validated.");
        }
        return dataSource;
    }

    private void readUnits(ClassLoader loader) {
        Object source = "META-INF/persistence.xml";
        try {
            for (URL file : Collections.list(loader.getResources("META-INF/persistence.xml"))) {
                source = file;
                units.addAll(PersistenceUnit.read(file));
            }
        } catch (IOException e) {
            unreadable.add("outbox.datasource: it is not set, and " + source + " cannot be read (" + e.getMessage()
                    + "). Mend that file, or set it to the JNDI name of the application's JTA data source.");
        }
    }
}
