package io.cdioutbox.internal.platform;

import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;

/** The services of a Jakarta EE server. Where there is no server, a bean of this type stands in for it. */
public interface Platform {

    /** The data source whose connections join the calling thread's JTA transaction. */
    DataSource dataSource();

    /** What to call the data source in messages. */
    String dataSourceName();

    /** Begins and ends transactions on the threads of {@link #threads()}. */
    UserTransaction userTransaction();

    TransactionSynchronizationRegistry transactionRegistry();

    /** Runs short ticks. It may have a single thread, and belongs to the server. */
    ScheduledExecutorService scheduler();

    /** Makes threads that run in the application's context. */
    ThreadFactory threads();

    /** Why the outbox cannot run here at all, with the remedy. */
    default Optional<String> unsupported() {
        return Optional.empty();
    }

    /**
     * Settles on the configured data source, or else on that of the persistence units.
     *
     * @return what stands in the way, each with its remedy
     */
    default List<String> chooseDataSource(Optional<String> configuredName) {
        return List.of();
    }

    /** Looks up whatever the calling thread can see, and tells whether everything is there now. */
    default boolean resolve() {
        return true;
    }

    /** True for a server that is known to fire {@code Startup}, however long an EAR's other modules take. */
    default boolean surelyFiresStartup() {
        return false;
    }

    /** Tells whether modules are still to start after {@code Startup}, so that a handler might lack its resources. */
    default boolean isStarting() {
        return false;
    }

    /** Tells whether {@code @Startup} singletons may start after the event {@code Startup}. */
    default boolean mayStartSingletonsLater() {
        return false;
    }

    /** Tells whether not even start-up code that asks for it can have handlers run, since they have no module yet. */
    default boolean isStartingAnEar() {
        return false;
    }

    /** Tells whether the scheduler, which has just rejected a task, did so because the server is suspended. */
    default boolean isSuspended() {
        return false;
    }

    /** Gives back the connections that the calling thread, one of {@link #threads()}, has closed but still holds. */
    default void releaseConnections() {}

    /** Runs {@code work} on this thread, which must have no transaction, where a class can be given its resources. */
    default void runInModuleOf(Class<?> type, Runnable work) {
        work.run();
    }

    /** Why events must not be written through the data source, for a reason of this server's. It may connect. */
    default Optional<String> dataSourceFlaw() {
        return Optional.empty();
    }

    /** Settings that win over those of the application. */
    default Map<String, String> settings() {
        return Map.of();
    }
}
