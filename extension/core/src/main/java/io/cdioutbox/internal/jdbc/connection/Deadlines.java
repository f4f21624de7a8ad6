package io.cdioutbox.internal.jdbc.connection;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds the overdue waits of the {@link Watchdog}s of all stores. It takes one thread, and only while there is something
 * to watch. Any thread may call it.
 */
public final class Deadlines {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    /** A wait for a database. */
    interface Wait {
        boolean isOverdue();

        /** Called on a thread of its own, once the wait is overdue and no longer watched. */
        void examine();
    }

    final Executor executor;
    private final Set<Wait> waits = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean checking = new AtomicBoolean();

    public Deadlines(Executor executor) {
        this.executor = executor;
    }

    void add(Wait wait) {
        waits.add(wait);
        ensureChecking();
    }

    void remove(Wait wait) {
        waits.remove(wait);
    }

    private void ensureChecking() {
        if (!waits.isEmpty() && !checking.get() && checking.compareAndSet(false, true)) {
            try {
                executor.execute(this::check);
            } catch (RuntimeException | Error e) {
                checking.set(false);
                throw e;
            }
        }
    }

    private void check() {
        try {
            do {
                LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
                for (Wait wait : List.copyOf(waits)) {
                    if (wait.isOverdue() && waits.remove(wait)) {
                        executor.execute(wait::examine);
                    }
                }
            } while (!waits.isEmpty() && !Thread.currentThread().isInterrupted());
        } finally {
            checking.set(false);
            ensureChecking();
        }
    }
}
