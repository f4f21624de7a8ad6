package io.cdioutbox.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cdioutbox.spi.OutboxClock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The database's clock. Each poll reads it, and the monotonic clock advances it between polls. So it does not matter if
 * the nodes' own clocks differ.
 */
public final class DatabaseTime implements Time {
    private final @Nullable OutboxClock replacement;
    private volatile long millisAtZero = System.currentTimeMillis() - NANOSECONDS.toMillis(System.nanoTime());

    public DatabaseTime(@Nullable OutboxClock replacement) {
        this.replacement = replacement;
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public long millis() {
        return replacement != null ? replacement.now().toEpochMilli() : millisAtZero + NANOSECONDS.toMillis(nanos());
    }

    @Override
    public boolean isRealTime() {
        return replacement == null;
    }

    @Override
    public void calibrate(long databaseMillis, long askedAt) {
        long now = nanos();
        // The reading was taken at some moment of the round trip. While the clock agrees with that, it does not jump.
        long lowest = databaseMillis - NANOSECONDS.toMillis(now) - 1;
        long highest = databaseMillis - NANOSECONDS.toMillis(askedAt) + 1;
        millisAtZero = Math.max(lowest, Math.min(millisAtZero, highest));
    }

    @Override
    public void linger(long nanos) {
        LockSupport.parkNanos(nanos);
    }
}
