package io.cdioutbox.internal.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.FailureLog;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.store.Time;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Submits each tick to the server's scheduler, and runs the tick itself if the scheduler is busy or rejects it.
 *
 * <p>A managed thread keeps the time, and owns all fields that are not volatile. A periodic task would not do: it waits
 * behind the application's own tasks, an {@code Error} cancels it, and a suspended WildFly logs an error for each run
 * that it skips. A single task is rejected without a log entry, and that rejection reveals the suspension.
 */
final class Ticker {
    private static final long ONE_SECOND = SECONDS.toNanos(1);

    private final FailureLog failures = new FailureLog(Ticker.class, "A tick of the outbox failed");
    private final Platform platform;
    private final Runnable tick;
    private final Consumer<Boolean> suspension;
    private volatile boolean closed;
    private volatile boolean queued;
    private long queuedSince;
    private long submittedAt;
    private boolean suspended;

    /** {@code suspension} is told when the server is suspended, and when it resumes. */
    Ticker(Platform platform, Runnable tick, Consumer<Boolean> suspension) {
        this.platform = platform;
        this.tick = tick;
        this.suspension = suspension;
    }

    void start() {
        platform.threads().newThread(this::keepTime).start();
    }

    /** The thread ends within a tick. */
    void close() {
        closed = true;
    }

    private void keepTime() {
        while (!closed) {
            try {
                advance(System.nanoTime());
            } catch (Throwable e) {
                failures.add(e);
            }
            Thread.interrupted();
            LockSupport.parkNanos(Time.TICK.toNanos());
        }
    }

    private void advance(long now) {
        if (!queued) {
            queuedSince = now;
            submit(now);
            return;
        }
        runTick();
        // Only a new task can reveal a suspension. They get rarer, or they would fill a scheduler that stays busy.
        if (now - submittedAt > Math.max(ONE_SECOND, (now - queuedSince) / 10)) {
            submit(now);
        }
    }

    private void submit(long now) {
        queued = true;
        submittedAt = now;
        try {
            platform.scheduler().execute(() -> {
                runTick();
                queued = false;
            });
            setSuspended(false);
        } catch (RejectedExecutionException e) {
            queued = false;
            setSuspended(suspended || platform.isSuspended());
            runTick();
        }
    }

    private void runTick() {
        if (!closed) {
            failures.guard(tick);
        }
    }

    private void setSuspended(boolean now) {
        if (now != suspended && !closed) {
            suspension.accept(now);
            suspended = now;
        }
    }
}
