package io.cdioutbox.internal.relay.schedule;

import org.jspecify.annotations.Nullable;

/** When a periodic task runs next, and how its last run ended. Guarded by the scheduler's lock. */
final class Timer {
    final PeriodicTask task;
    final StorePlanner store;
    boolean startsEarly;
    boolean running;
    long runsEnded;

    @Nullable
    Throwable lastFailure;

    long dueAt;

    Timer(PeriodicTask task, StorePlanner store, long firstDueAt) {
        this.store = store;
        this.task = task;
        this.dueAt = firstDueAt;
    }

    /** Has a run begin by the given time, and returns the number of that run. */
    long dueBy(long time) {
        dueAt = time - dueAt < 0 ? time : dueAt;
        return runsEnded + (running ? 2 : 1);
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
