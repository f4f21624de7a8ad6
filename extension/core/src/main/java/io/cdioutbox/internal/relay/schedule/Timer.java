package io.cdioutbox.internal.relay.schedule;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Periodic work that never overlaps itself. Its schedule is guarded by the dispatcher's lock. */
public final class Timer {
    final Runnable work;

    /** As {@link Task#description}. */
    final @Nullable String description;

    /** Whether it is done by one node of the cluster at a time. */
    final boolean exclusive;

    private final long interval;
    private long dueAt;
    private boolean running;
    private long begun;
    private long ended;
    private @Nullable Throwable lastFailure;

    public Timer(@Nullable String description, Duration interval, boolean exclusive, long firstDueAt, Runnable work) {
        this.description = description;
        this.interval = interval.toNanos();
        this.exclusive = exclusive;
        this.dueAt = firstDueAt;
        this.work = work;
    }

    /** Has a run begin by the given time, and returns a ticket for {@link #hasEnded}. */
    public long dueBy(long time) {
        dueAt = time - dueAt < 0 ? time : dueAt;
        return begun + 1;
    }

    boolean isDue(long now) {
        return !running && now - dueAt >= 0;
    }

    void begin(long now) {
        running = true;
        begun++;
        dueAt = now + interval;
    }

    void end(@Nullable Throwable failure) {
        running = false;
        ended++;
        lastFailure = failure;
    }

    boolean isRunning() {
        return running;
    }

    public boolean hasEnded(long ticket) {
        return ended >= ticket;
    }

    @Nullable
    public Throwable lastFailure() {
        return lastFailure;
    }
}
