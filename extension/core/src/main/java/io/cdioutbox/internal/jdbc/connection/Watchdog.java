package io.cdioutbox.internal.jdbc.connection;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Begins the outbox's transactions, and limits each wait of the outbox in them. A network timeout does not work for a
 * commit: the pool takes the connection back before the timeout could be removed. So another thread aborts a connection
 * that is overdue. The database may never notice that, so it is then asked to end the session and free its locks.
 *
 * <p>A handler's own statements are not watched. Any thread may call it.
 */
public final class Watchdog implements Transactions {
    private static final System.Logger LOG = System.getLogger(Watchdog.class.getName());
    private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(1);
    private static final int TRIES_TO_END_SESSION = 3;
    private static final Set<String> CALLBACKS = Set.of("beforeCompletion", "afterCompletion");

    private final Transactions transactions;
    private final Duration networkTimeout;
    private final Jdbc jdbc;

    @SuppressWarnings("ThreadLocalUsage") // It is empty between transactions.
    private final ThreadLocal<@Nullable Watch> current = new ThreadLocal<>();

    private volatile @Nullable Deadlines deadlines;
    private volatile DriverSession.@Nullable Finder finder;

    Watchdog(Transactions transactions, Duration networkTimeout, Jdbc jdbc) {
        this.transactions = transactions;
        this.networkTimeout = networkTimeout;
        this.jdbc = jdbc;
    }

    /** How long to wait for the database's answer. */
    public Duration networkTimeout() {
        return networkTimeout;
    }

    public void checkWith(Deadlines deadlines) {
        this.deadlines = deadlines;
    }

    /** The outbox's own threads, once it has any. */
    Optional<Executor> executor() {
        return Optional.ofNullable(deadlines).map(shared -> shared.executor);
    }

    void findSessionsWith(DriverSession.Finder finder) {
        this.finder = finder;
    }

    @Override
    public <T> T inNew(Duration timeout, Supplier<T> work) {
        return watched(watch -> transactions.inNew(timeout, () -> watch.runLast(work)));
    }

    @Override
    public void inNew(Duration timeout, Runnable work, Runnable last, Executor ending) {
        watched(watch -> {
            transactions.inNew(
                    timeout,
                    () -> runAndWatchRollback(watch, work),
                    () -> watch.runLast(() -> {
                        last.run();
                        return true;
                    }),
                    ending);
            return true;
        });
    }

    @Override
    public boolean isActive() {
        return transactions.isActive();
    }

    @Override
    public Set<String> erasedByHandler() {
        return transactions.erasedByHandler();
    }

    @Override
    public boolean isDoomed() {
        return transactions.isDoomed();
    }

    /** Runs and watches statements of the outbox inside a handler's transaction. */
    public <T> T watch(Supplier<T> statements) {
        Watch watch = current.get();
        return watch == null ? statements.get() : watch.run(statements);
    }

    /**
     * Like {@link #watch}, for outbox statements that the application causes. They get a separate watch, since they may
     * run during the commit, or on the connection of an inner transaction that a handler has begun.
     */
    public <T> T watchSeparately(Supplier<T> statements) {
        Watch outer = current.get();
        if (outer == null) {
            return statements.get();
        }
        var watch = new Watch();
        current.set(watch);
        try {
            return watch.run(statements);
        } finally {
            current.set(outer);
            if (watch.aborted != null) {
                outer.aborted = watch.aborted;
            }
        }
    }

    /** Limits the wait for a statement in the calling thread's transaction, if that statement is watched. */
    TimeLimit limit(Connection connection, Duration timeout) {
        Watch watch = current.get();
        if (watch == null || !watch.isWatching) {
            return TimeLimit.NONE;
        }
        if (!watch.attach(connection)) {
            return TimeLimit.on(connection, timeout);
        }
        watch.arm(timeout);
        return watch::disarm;
    }

    private <T> T watched(Function<Watch, T> transaction) {
        Watch outer = current.get();
        var watch = new Watch();
        current.set(watch);
        try {
            return transaction.apply(watch);
        } finally {
            watch.disarm();
            current.set(outer);
            endAbandonedSession(watch);
        }
    }

    private void runAndWatchRollback(Watch watch, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            if (watch.session == null && canAbort() && !isDoomed() && !Causes.lostConnection(e)) {
                try (Connection connection = jdbc.connect()) {
                    watch.attach(connection);
                } catch (SQLException | StoreException noConnection) {
                    // Without a connection there is no rollback to watch.
                }
            }
            watch.armForEnd();
            throw e;
        }
    }

    private void endAbandonedSession(Watch watch) {
        Aborted aborted = watch.aborted;
        if (aborted == null) {
            return;
        }
        long id = aborted.id();
        for (int tries = 1; ; tries++) {
            try {
                jdbc.dialect().endSession(jdbc, id, Duration.ofNanos(System.nanoTime() - aborted.unansweredSince()));
                return;
            } catch (StoreException e) {
                // The pool may first hand out the same connection that was closed.
                if (tries == TRIES_TO_END_SESSION) {
                    LOG.log(
                            WARNING,
                            () -> "The database's session " + id + " was abandoned, and may hold locks until"
                                    + " someone ends it:" + Causes.forLog(e));
                    return;
                }
            }
        }
    }

    private boolean canAbort() {
        return deadlines != null && finder != null;
    }

    private record Aborted(long id, long unansweredSince) {}

    /** One transaction. Its thread changes it, and the watchdog's threads read the volatile fields. */
    private final class Watch implements Deadlines.Wait {
        private final Thread thread = Thread.currentThread();
        private boolean isWatching;
        private volatile @Nullable DriverSession session;
        private volatile long deadline;
        private volatile boolean isWaiting;
        private volatile long waitsSince;
        private volatile boolean isEnding;
        private volatile @Nullable Aborted aborted;

        <T> T run(Supplier<T> statements) {
            boolean before = isWatching;
            isWatching = true;
            try {
                return statements.get();
            } finally {
                isWatching = before;
            }
        }

        /** Runs the last statements before the commit or the rollback, and then watches the commit or the rollback. */
        <T> T runLast(Supplier<T> statements) {
            try {
                return run(statements);
            } finally {
                armForEnd();
            }
        }

        /** Remembers the session of the transaction's connection, and returns whether it can be aborted. */
        boolean attach(Connection connection) {
            if (session == null && canAbort()) {
                session = requireNonNull(finder).find(connection);
            }
            return session != null;
        }

        void arm(Duration timeout) {
            if (session != null) {
                waitsSince = System.nanoTime();
                isWaiting = true;
                checkAfter(timeout);
            }
        }

        /**
         * A commit also waits for callbacks and other resources. So the thread's stack is sampled, and only time spent
         * in the driver counts.
         */
        void armForEnd() {
            isEnding = true;
            arm(SAMPLE_INTERVAL);
        }

        private void checkAfter(Duration delay) {
            deadline = System.nanoTime() + delay.toNanos();
            requireNonNull(deadlines).add(this);
        }

        void disarm() {
            isWaiting = false;
            if (session != null) {
                requireNonNull(deadlines).remove(this);
            }
        }

        @Override
        public boolean isOverdue() {
            return System.nanoTime() - deadline > 0;
        }

        @Override
        public void examine() {
            if (!isWaiting || !isOverdue()) {
                return;
            }
            if (isEnding) {
                if (!isEndingInDriver()) {
                    waitsSince = System.nanoTime();
                }
                if (System.nanoTime() - waitsSince < networkTimeout.toNanos()) {
                    checkAfter(SAMPLE_INTERVAL);
                    return;
                }
            }
            if (isWaiting) {
                abort();
            }
        }

        /**
         * Callbacks do not count: their statements are the application's, and by {@code afterCompletion} another thread
         * may have the connection.
         */
        private boolean isEndingInDriver() {
            StackTraceElement[] stack = thread.getStackTrace();
            return Stream.of(stack).anyMatch(requireNonNull(session).driver()::owns)
                    && Stream.of(stack).map(StackTraceElement::getMethodName).noneMatch(CALLBACKS::contains);
        }

        private void abort() {
            LOG.log(WARNING, "The database did not answer in a transaction of the outbox, so the connection is closed");
            try {
                DriverSession overdue = requireNonNull(session);
                aborted = new Aborted(overdue.id(), waitsSince);
                overdue.abort();
            } catch (ReflectiveOperationException | IOException e) {
                LOG.log(WARNING, () -> "The connection could not be closed:" + Causes.forLog(e));
            }
        }
    }
}
