package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cdioutbox.internal.store.Time;

/** The outbox's clock as a rate needs it: in nanoseconds, counted from the creation. Any thread may call it. */
final class RateClock {
    /** Before any reading, and safe to add to. */
    static final long LONG_AGO = Long.MIN_VALUE / 4;

    /** False if the application has its own clock, which may stand still. */
    final boolean realTime;

    private final Time time;
    private final long origin;

    RateClock(Time time) {
        this.time = time;
        realTime = time.isRealTime();
        origin = reading();
    }

    /** In real time the monotonic clock serves, since each poll may adjust the other by a millisecond. */
    private long reading() {
        return realTime ? time.nanos() : time.millis() * 1_000_000;
    }

    long now() {
        return reading() - origin;
    }

    /** The time that is stored for an instant. It is rounded up. */
    long toMillis(long instant) {
        long ahead = instant - now();
        return time.millis() + NANOSECONDS.toMillis(ahead) + 1;
    }

    /** The instant of a stored time. A delay between the two readings makes it later, never earlier. */
    long fromMillis(long millis) {
        long ahead = MILLISECONDS.toNanos(millis - time.millis());
        return now() + Math.max(LONG_AGO, ahead);
    }

    /** The application's clock counts in milliseconds, so a shorter pause might not move it. */
    void pause(long nanos) {
        time.linger(realTime ? nanos : Math.max(nanos, MILLISECONDS.toNanos(1)));
    }
}
