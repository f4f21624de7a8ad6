package io.cdioutbox.internal.failure;

import static java.lang.System.Logger.Level.ERROR;

import java.time.Duration;

/**
 * Logs the failures of a loop that must go on, and never throws. A loop may fail at every tick, so each class of
 * exception is logged once in ten seconds. Any thread may call it.
 */
public final class FailureLog {
    private final LogThrottle throttle = new LogThrottle(System::nanoTime, Duration.ofSeconds(10));
    private final System.Logger log;
    private final String message;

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
            if (throttle.tryAcquire(failure.getClass().getName())) {
                log.log(ERROR, message, failure);
            }
        } catch (Throwable logging) {
            // With no memory left the log fails too, and there is nowhere else to report it.
        }
    }
}
