package io.cdioutbox.internal.store;

import java.time.Duration;

/** The relay's two clocks. */
public interface Time {

    /** How often timers are checked, and so how precise they are. */
    Duration TICK = Duration.ofMillis(50);

    /** A monotonic clock, for durations on this node. */
    long nanos();

    /** The cluster's clock, for due times: milliseconds since the epoch. */
    long millis();

    /** Whether {@link #millis()} is known to pass as {@link #nanos()} does. An application's clock may stand still. */
    default boolean isRealTime() {
        return false;
    }

    /**
     * Adjusts {@link #millis()} to a reading of the database's clock, taken since {@link #nanos()} was {@code askedAt}.
     */
    void calibrate(long databaseMillis, long askedAt);

    /** Pauses the calling thread briefly, so that work can gather. */
    void linger(long nanos);
}
