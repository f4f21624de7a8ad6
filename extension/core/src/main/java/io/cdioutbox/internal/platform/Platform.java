package io.cdioutbox.internal.platform;

import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;

/**
 * The services of a Jakarta EE server. The default methods fit a server that needs no special handling. The test kit,
 * which has no server, provides a bean of this type. A "problem" is a message for the user that ends with its remedy.
 */
public interface Platform {
    String UNSUPPORTED_RUNTIME = "The outbox needs JTA and Jakarta Concurrency through JNDI, as a Jakarta EE 10 server"
            + " has them, and this runtime does not. On Open Liberty, add the features concurrent-3.0 and jndi-1.0."
            + " On TomEE, set openejb.environment.default=true."
            + " Helidon, Quarkus, Tomcat and plain Weld cannot run it: deploy to WildFly, Payara, GlassFish or Open"
            + " Liberty, and in a test use cdi-outbox-testing.";

    /** The data source of the default store or a named one. Its connections join the calling thread's JTA transaction. */
    DataSource dataSource(String store);

    /** The name of a store's data source in messages. */
    String dataSourceName(String store);

    /** Begins and ends transactions on the threads of {@link #threads()}. */
    UserTransaction userTransaction();

    TransactionSynchronizationRegistry transactionRegistry();

    /** The server's scheduler. It may have a single thread, so give it only short tasks. */
    ScheduledExecutorService scheduler();

    /** Makes threads that run in the application's context. */
    ThreadFactory threads();

    /** The class loader of the whole application. Call it on the deploying thread, while CDI starts. */
    default ClassLoader deployingLoader() {
        return Thread.currentThread().getContextClassLoader();
    }

    /** Settings that override those of the application. */
    default Map<String, String> settings() {
        return Map.of();
    }

    /** The problem that keeps the outbox from running here at all. */
    default Optional<String> unsupported() {
        return Optional.empty();
    }

    /**
     * Chooses the data sources, and returns problems. That of the default store is the configured one, or else the one
     * that the remaining persistence units share.
     *
     * @param namedStores the name of each named store's data source
     */
    default List<String> chooseDataSources(
            Optional<String> configuredName, Map<String, String> namedStores, ClassLoader application) {
        return List.of();
    }

    /**
     * The name of the store whose data source a persistence unit uses, if there is one. It may read files.
     *
     * @param unit the name in {@code PersistenceUnitInfo}
     * @param loader the unit's class loader, since the modules of an EAR may use one name for different units
     */
    default Optional<String> storeOfUnit(String unit, ClassLoader loader) {
        return Optional.empty();
    }

    /** The names of the JTA data sources of the application's persistence units. */
    default Set<String> dataSourcesOfUnits() {
        return Set.of();
    }

    /** The names of the application's JTA persistence units. */
    default Set<String> jtaUnits() {
        return Set.of();
    }

    /** The data sources in the calling thread's transaction, which must exist. */
    default Enlistment enlistment() {
        return Enlistment.BY_MESSAGE;
    }

    /** The form in which the outbox should use a data source that the application has looked up. */
    default DataSource adapt(DataSource dataSource) {
        return dataSource;
    }

    /** The problem that makes a data source unsafe for events on this server. The check may connect. */
    default Optional<String> dataSourceFlaw(DataSource dataSource) {
        return Optional.empty();
    }

    /** Looks up the services that the calling thread can see. Returns true once all of them have been found. */
    default boolean resolve() {
        return true;
    }

    /** The class loaders of an EAR's WARs, on a server where one CDI container may not see them all. */
    default Set<ClassLoader> warLoaders() {
        return Set.of();
    }

    /** Takes the class loaders of the modules that have beans in this CDI container. */
    default void selectModules(Set<ClassLoader> loaders) {}

    /** Takes the handlers in WARs that observe shared event types. Returns a problem for each that a WAR cannot reach. */
    default List<String> problemsOfReach(List<String> handlers) {
        return List.of();
    }

    /** The problem that keeps the handlers of a class, which is not a session bean, from using its entity manager. */
    default Optional<String> problemOfUnit(Class<?> beanClass) {
        return Optional.empty();
    }

    /** True for a server that is known to fire {@code Startup}, however long an EAR's other modules take. */
    default boolean surelyFiresStartup() {
        return false;
    }

    /** True if {@code @Startup} singletons may start after the {@code Startup} event. */
    default boolean mayStartSingletonsLater() {
        return false;
    }

    /** True while modules are still starting after {@code Startup}, so that a handler might lack its resources. */
    default boolean isStarting() {
        return false;
    }

    /** True while no handler can run, even at the request of start-up code, because no module has started yet. */
    default boolean isStartingAnEar() {
        return false;
    }

    /** Called after the scheduler has rejected a task. True if the reason is that the server is suspended. */
    default boolean isSuspended() {
        return false;
    }

    /** Returns to the pool the connections that the calling worker thread has closed but still holds. */
    default void releaseConnections() {}

    /** Runs {@code work} on this thread, which must have no transaction, in a module that has the class's resources. */
    default void runInModuleOf(Class<?> type, Runnable work) {
        work.run();
    }
}
