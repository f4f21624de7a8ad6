package io.cdioutbox.internal.store;

/** The relay's two clocks. */
public interface Time {

    /** A monotonic clock, for durations on this node. */
    long nanos();

    /** The cluster's clock, for due times: milliseconds since the epoch. */
    long millis();

    /** Tells what the database's clock read, at some moment since {@link #nanos()} was {@code askedAt}. */
    void calibrate(long databaseMillis, long askedAt);

    /** Holds the calling thread for a moment, to let work gather. */
    void linger(long nanos);
}
