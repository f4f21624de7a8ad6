package io.cdioutbox;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Throw this from a handler when its receiver asks it to wait, as with an HTTP 429. The handler's transaction rolls
 * back, and the call does not count as an attempt. <b>The whole queue waits</b>, on every node, for at least 100 ms.
 * Then the queue's other events go first, where the order allows. It also works when another exception wraps it.
 */
public class RetryLater extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration delay;

    /** Makes the queue wait for the delay, or for {@code outbox.retry.initial-delay} if the delay is not positive. */
    public RetryLater(Duration delay) {
        this(delay, null);
    }

    /** Like {@link #RetryLater(Duration)}, with a cause. */
    public RetryLater(Duration delay, @Nullable Throwable cause) {
        super("Retry in " + delay, cause);
        this.delay = delay.isNegative() ? Duration.ZERO : delay;
    }

    /** The requested delay, or zero if it was negative. */
    public Duration delay() {
        return delay;
    }
}
