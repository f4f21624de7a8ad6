package io.cdioutbox.internal.relay.schedule;

import org.jspecify.annotations.Nullable;

/** When a periodic task runs next, and how its last run ended. Guarded by the scheduler's lock. */
final class Timer {
    final PeriodicTask task;
    boolean running;
    long runsEnded;

    @Nullable
    Throwable lastFailure;

    private long dueAt;

    Timer(PeriodicTask task, long firstDueAt) {
        this.task = task;
        this.dueAt = firstDueAt;
    }

    /** Has a run begin by the given time, and returns the number of that run. */
    long dueBy(long time) {
        dueAt = time - dueAt < 0 ? time : dueAt;
        return runsEnded + (running ? 2 : 1);
    }

    boolean isDue(long now) {
        return !running && now - dueAt >= 0;
    }

    void begin(long now) {
        running = true;
        dueAt = now + task.interval().toNanos();
    }

    void end(@Nullable Throwable failure) {
        running = false;
        runsEnded++;
        lastFailure = failure;
    }
}
