package io.cdioutbox;

/**
 * How a queue is divided into lanes. The events of one <em>lane</em> run one after another in the order of firing,
 * across retries, restarts and nodes. While one of them fails, the rest of its lane waits. Lanes run in parallel.
 */
public enum Ordering {
    /** {@link #FIFO} in a named queue. Otherwise {@link #PER_KEY} if the event has a key, and {@link #NONE} if not. */
    AUTO,
    /** The whole queue is one lane. */
    FIFO,
    /** The events with one {@linkplain OrderingKey key} form a lane. Every event must have a key. */
    PER_KEY,
    /** There are no lanes. Events run in parallel, roughly oldest first, and do not wait for one that fails. */
    NONE
}
