package io.cdioutbox.spi;

import java.time.Instant;

/**
 * The clock for retries, delays and retention. A CDI bean of this type replaces the database's clock. It must be
 * thread-safe, and show the same time on all nodes. Leases and the order of events do not depend on it.
 */
@FunctionalInterface
public interface OutboxClock {

    /** The current time. */
    Instant now();
}
