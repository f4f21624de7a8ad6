package io.cdioutbox.internal.failure;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.cdioutbox.internal.store.Time;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;

/** Lets each subject into the log once a minute, since one fault may meet every event. Any thread may call it. */
public final class LogThrottle {
    private static final long INTERVAL = MINUTES.toNanos(1);

    private final Time time;
    private final Map<String, Long> loggedAt = new HashMap<>();

    public LogThrottle(Time time) {
        this.time = time;
    }

    /** The given level, or {@code DEBUG} if the subject was logged lately. */
    public synchronized Level level(Level level, String subject) {
        long now = time.nanos();
        Long last = loggedAt.get(subject);
        if (last != null && now - last <= INTERVAL) {
            return DEBUG;
        }
        loggedAt.put(subject, now);
        return level;
    }
}
