package io.cdioutbox.internal.failure;

import static java.lang.System.Logger.Level.DEBUG;

import io.cdioutbox.internal.store.Time;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Logs each subject once in an interval, since one problem may affect every event. Any thread may call it. */
public final class LogThrottle {
    private final LongSupplier nanos;
    private final long interval;
    private final Map<String, Long> loggedAt = new HashMap<>();

    /** The interval is a minute. */
    public LogThrottle(Time time) {
        this(time::nanos, Duration.ofMinutes(1));
    }

    LogThrottle(LongSupplier nanos, Duration interval) {
        this.nanos = nanos;
        this.interval = interval.toNanos();
    }

    /** The level to log at: the given one, or {@code DEBUG} if the subject was logged lately. */
    public Level acquire(Level level, String subject) {
        return tryAcquire(subject) ? level : DEBUG;
    }

    synchronized boolean tryAcquire(String subject) {
        long now = nanos.getAsLong();
        Long last = loggedAt.get(subject);
        if (last != null && now - last <= interval) {
            return false;
        }
        loggedAt.put(subject, now);
        return true;
    }
}
