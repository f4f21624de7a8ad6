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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that the outbox begins, with an end to each wait of its own in them. A network timeout will not do
 * for a commit: the pool has the connection back before the timeout could be removed. So another thread aborts a
 * connection that is overdue. The database, which may never hear of that, is then told to free the session's locks.
 *
 * <p>What a handler does in its transaction is not watched. Any thread may call it.
 */
public final class Watchdog implements Transactions {
    private static final System.Logger LOG = System.getLogger(Watchdog.class.getName());
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);
    private static final Duration BETWEEN_SAMPLES = Duration.ofSeconds(1);
    private static final int TRIES_TO_END_SESSION = 3;
    private static final Set<String> CALLBACKS = Set.of("beforeCompletion", "afterCompletion");

    private final Transactions transactions;
    private final Duration limit;
    private final Supplier<Jdbc> prepared;

    @SuppressWarnings("ThreadLocalUsage") // It is empty between transactions.
    private final ThreadLocal<@Nullable Watch> current = new ThreadLocal<>();

    private final Set<Watch> armed = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean looking = new AtomicBoolean();
    private volatile @Nullable Executor executor;
    private volatile DriverSession.@Nullable Finder finder;

    public Watchdog(Transactions transactions, Duration limit, Supplier<Jdbc> prepared) {
        this.transactions = transactions;
        this.limit = limit;
        this.prepared = prepared;
    }

    /** For how long a connection may be silent. */
    public Duration limit() {
        return limit;
    }

    public void runOn(Executor executor) {
        this.executor = executor;
    }

    /** The outbox's own threads, once it has any. */
    public Optional<Executor> executor() {
        return Optional.ofNullable(executor);
    }

    public void findSessionsWith(DriverSession.Finder finder) {
        this.finder = finder;
    }

    @Override
    public <T> T inNew(Duration timeout, Supplier<T> work) {
        return watched(watch -> transactions.inNew(timeout, () -> watch.lastly(work)));
    }

    @Override
    public void inNew(Duration timeout, Runnable work, Runnable last) {
        watched(watch -> {
            transactions.inNew(
                    timeout,
                    () -> watchingRollback(watch, work),
                    () -> watch.lastly(() -> {
                        last.run();
                        return true;
                    }));
            return true;
        });
    }

    @Override
    public boolean isActive() {
        return transactions.isActive();
    }

    @Override
    public boolean isDoomed() {
        return transactions.isDoomed();
    }

    /** Runs statements of the outbox's own amid a handler's. */
    public <T> T own(Supplier<T> statements) {
        Watch watch = current.get();
        return watch == null ? statements.get() : watch.own(statements);
    }

    /**
     * As {@link #own}, for statements that the application causes. They have a watch to themselves, since they may come
     * during the commit, or on the connection of a transaction that a handler has begun inside the outbox's.
     */
    public <T> T ownSeparately(Supplier<T> statements) {
        Watch outer = current.get();
        if (outer == null) {
            return statements.get();
        }
        var watch = new Watch();
        current.set(watch);
        try {
            return watch.own(statements);
        } finally {
            current.set(outer);
            if (watch.aborted != null) {
                outer.aborted = watch.aborted;
            }
        }
    }

    /** Limits the wait for a statement in the calling thread's transaction, unless the wait is the application's. */
    public TimeLimit limit(Connection connection, Duration patience) {
        Watch watch = current.get();
        if (watch == null || !watch.isOwn) {
            return TimeLimit.NONE;
        }
        if (!watch.follow(connection)) {
            return TimeLimit.on(connection, patience);
        }
        watch.arm(patience);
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

    private void watchingRollback(Watch watch, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            if (watch.session == null && canAbort() && !isDoomed() && !Causes.lostConnection(e)) {
                try (Connection connection = prepared.get().connect()) {
                    watch.follow(connection);
                } catch (SQLException | StoreException noConnection) {
                    // Then there is none to roll back either.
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
        Jdbc jdbc = prepared.get();
        for (int tries = 1; ; tries++) {
            try {
                jdbc.dialect().endSession(jdbc, id, Duration.ofNanos(System.nanoTime() - aborted.silentSince()));
                return;
            } catch (StoreException e) {
                // The pool may first lend the very connection that was closed.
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
        return executor != null && finder != null;
    }

    /** It has a thread only while there is something to watch. */
    private void keepLooking() {
        if (!armed.isEmpty() && !looking.get() && looking.compareAndSet(false, true)) {
            try {
                requireNonNull(executor).execute(this::look);
            } catch (RuntimeException | Error e) {
                looking.set(false);
                throw e;
            }
        }
    }

    private void look() {
        try {
            do {
                LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
                for (Watch watch : List.copyOf(armed)) {
                    if (watch.isOverdue() && armed.remove(watch)) {
                        requireNonNull(executor).execute(watch::examine);
                    }
                }
            } while (!armed.isEmpty() && !Thread.currentThread().isInterrupted());
        } finally {
            looking.set(false);
            keepLooking();
        }
    }

    private record Aborted(long id, long silentSince) {}

    /** One transaction. Its thread changes it, and the watchdog's threads read the volatile fields. */
    private final class Watch {
        private final Thread thread = Thread.currentThread();
        private boolean isOwn;
        private volatile @Nullable DriverSession session;
        private volatile long deadline;
        private volatile boolean isUnderWay;
        private volatile long waitsSince;
        private volatile boolean isEnding;
        private volatile @Nullable Aborted aborted;

        <T> T own(Supplier<T> statements) {
            boolean before = isOwn;
            isOwn = true;
            try {
                return statements.get();
            } finally {
                isOwn = before;
            }
        }

        /** Runs what comes last before the commit or the rollback, and then watches that. */
        <T> T lastly(Supplier<T> statements) {
            try {
                return own(statements);
            } finally {
                armForEnd();
            }
        }

        /** Tells whether the transaction's connection can be aborted. */
        boolean follow(Connection connection) {
            if (session == null && canAbort()) {
                session = requireNonNull(finder).find(connection);
            }
            return session != null;
        }

        void arm(Duration patience) {
            if (session != null) {
                waitsSince = System.nanoTime();
                isUnderWay = true;
                lookAfter(patience);
            }
        }

        /** A commit also waits for callbacks and other resources, so the thread is sampled: only the driver's time counts. */
        void armForEnd() {
            isEnding = true;
            arm(BETWEEN_SAMPLES);
        }

        private void lookAfter(Duration delay) {
            deadline = System.nanoTime() + delay.toNanos();
            armed.add(this);
            keepLooking();
        }

        void disarm() {
            isUnderWay = false;
            armed.remove(this);
        }

        boolean isOverdue() {
            return System.nanoTime() - deadline > 0;
        }

        void examine() {
            if (!isUnderWay || !isOverdue()) {
                return;
            }
            if (isEnding) {
                if (!isEndingInDriver()) {
                    waitsSince = System.nanoTime();
                }
                if (System.nanoTime() - waitsSince < limit.toNanos()) {
                    lookAfter(BETWEEN_SAMPLES);
                    return;
                }
            }
            if (isUnderWay) {
                abort();
            }
        }

        /** A callback's statements are the application's, and after completion the connection is long another's. */
        private boolean isEndingInDriver() {
            StackTraceElement[] stack = thread.getStackTrace();
            return Stream.of(stack).anyMatch(requireNonNull(session).driver()::owns)
                    && Stream.of(stack).map(StackTraceElement::getMethodName).noneMatch(CALLBACKS::contains);
        }

        private void abort() {
            LOG.log(WARNING, "A connection to the database fell silent in a transaction of the outbox, and is closed");
            try {
                DriverSession silent = requireNonNull(session);
                aborted = new Aborted(silent.id(), waitsSince);
                silent.abort();
            } catch (ReflectiveOperationException | IOException e) {
                LOG.log(WARNING, () -> "The connection could not be closed:" + Causes.forLog(e));
            }
        }
    }
}
