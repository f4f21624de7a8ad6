package io.cdioutbox.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.FailureLog;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.store.Time;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * The outbox's own managed threads, one for each running task, so that it starves none of the application's executors.
 * One thread is always idle, and the worker that stops being the last idle one starts the next. A plain thread pool
 * would create threads on the caller's thread, and a server may give such a thread that caller's identity for good.
 */
@SuppressWarnings("UnnecessaryLambda") // The lambdas are allocated in advance, in case the heap is full.
public final class Workers implements Executor {
    private static final long IDLE_SECONDS = 30;
    private static final long ONE_SECOND = SECONDS.toNanos(1);
    private static final Runnable NOTHING = () -> {};
    private static final ThreadLocal<Workers> CURRENT = new ThreadLocal<>();

    private final FailureLog failures = new FailureLog(Workers.class, "A worker of the outbox failed");
    private final Platform platform;
    private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger idle = new AtomicInteger();
    private volatile long startedAt;
    private volatile boolean closed;

    public Workers(Platform platform) {
        this.platform = platform;
    }

    public static boolean isCurrentThread() {
        return CURRENT.get() != null;
    }

    /** Adds a thread. If that fails, {@link #replaceSpare} tries again. */
    void start() {
        startedAt = System.nanoTime();
        try {
            platform.threads().newThread(new Worker()::work).start();
        } catch (Throwable e) {
            failures.add(e);
        }
    }

    /** Replaces a thread that could not be started, or that the server never ran. Call it at each tick. */
    void replaceSpare() {
        if (idle.get() == 0 && !closed && System.nanoTime() - startedAt > ONE_SECOND) {
            start();
        }
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    /**
     * Lets each thread end with its task, and waits a second for all. No interrupt is used, since one can close an
     * embedded database's file.
     */
    void close() {
        closed = true;
        tasks.add(NOTHING);
        long deadline = System.nanoTime() + ONE_SECOND;
        try {
            for (Thread thread : threads) {
                NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** One thread's loop. It allocates nothing between taking a task and running it, so a full heap loses none. */
    private final class Worker {
        private final Runnable runTask = this::runTask;
        private final Runnable runTaskInModule = () -> platform.runInModuleOf(Workers.class, runTask);
        private final Runnable releaseConnections = platform::releaseConnections;
        private Runnable task = NOTHING;

        void work() {
            CURRENT.set(Workers.this);
            threads.add(Thread.currentThread());
            idle.incrementAndGet();
            try {
                while (!closed && runNext()) {
                    Thread.interrupted();
                }
            } finally {
                CURRENT.remove();
                threads.remove(Thread.currentThread());
                if (closed) {
                    tasks.add(NOTHING); // This wakes the next thread to end.
                }
            }
        }

        /** Returns whether this thread is still needed. */
        private boolean runNext() {
            try {
                Runnable next = tasks.poll(IDLE_SECONDS, SECONDS);
                if (next == null) {
                    return idle.getAndUpdate(count -> Math.max(1, count - 1)) == 1;
                }
                task = next;
            } catch (InterruptedException e) {
                return true;
            } catch (Throwable e) {
                failures.add(e);
                LockSupport.parkNanos(Time.TICK.toNanos());
                return true;
            }
            if (idle.decrementAndGet() == 0 && !closed) {
                start();
            }
            failures.guard(runTaskInModule);
            // The relay waits for each task's end, so it runs even if the module could not be entered.
            failures.guard(runTask);
            failures.guard(releaseConnections);
            idle.incrementAndGet();
            return true;
        }

        /** Runs the task that was taken, unless it has run. */
        private void runTask() {
            Runnable taken = task;
            task = NOTHING;
            taken.run();
        }
    }
}
