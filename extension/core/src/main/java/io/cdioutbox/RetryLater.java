package io.cdioutbox;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a handler, anywhere in the chain of causes, when its receiver asks for a rest: the whole queue waits, on
 * every node, for 100 ms at least, and no attempt is used up. Afterwards the queue's other events go first.
 */
public class RetryLater extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration delay;

    /** Holds the queue for {@code delay}, or if that is not positive for {@code outbox.retry.initial-delay}. */
    public RetryLater(Duration delay) {
        this(delay, null);
    }

    /** Holds the queue for {@code delay}, because of {@code cause}. */
    public RetryLater(Duration delay, @Nullable Throwable cause) {
        super("Retry in " + delay, cause);
        this.delay = delay.isNegative() ? Duration.ZERO : delay;
    }

    /** How long the queue waits. */
    public Duration delay() {
        return delay;
    }
}
