package io.cdioutbox.internal.failure;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.SECONDS;

import org.jspecify.annotations.Nullable;

/**
 * Logs the failures of a loop that must go on, and never throws. A failure of the same class as the last is left out for
 * ten seconds, since a loop may fail at every tick. Any thread may call it.
 */
public final class FailureLog {
    private static final long QUIET = SECONDS.toNanos(10);

    private final System.Logger log;
    private final String message;
    private @Nullable Class<?> last;
    private long loggedAt;

    public FailureLog(Class<?> owner, String message) {
        this.log = System.getLogger(owner.getName());
        this.message = message;
    }

    /** Runs the work, and logs whatever it throws. */
    public void guard(Runnable work) {
        try {
            work.run();
        } catch (Throwable e) {
            add(e);
        }
    }

    public void add(Throwable failure) {
        try {
            if (isNews(failure)) {
                log.log(ERROR, message, failure);
            }
        } catch (Throwable logging) {
            // With no memory left the log fails too, and there is nowhere else to tell.
        }
    }

    private synchronized boolean isNews(Throwable failure) {
        long now = System.nanoTime();
        if (failure.getClass() == last && now - loggedAt < QUIET) {
            return false;
        }
        last = failure.getClass();
        loggedAt = now;
        return true;
    }
}
