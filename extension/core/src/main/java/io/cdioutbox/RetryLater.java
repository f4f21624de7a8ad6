package io.cdioutbox;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Throw this from a handler when its receiver asks it to wait, as with an HTTP 429. The handler's transaction rolls
 * back, and the call does not count as an attempt. <b>The whole queue waits</b>, on every node, for at least 100 ms.
 * Then the queue's other events go first, where the order allows. It also works when another exception wraps it.
 *
 * <p>If only one event must wait, throw {@link #thisEvent(Duration)} instead.
 */
public class RetryLater extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration delay;
    private final boolean onlyThisEvent;

    /** Makes the queue wait for the delay, or for {@code outbox.retry.initial-delay} if the delay is not positive. */
    public RetryLater(Duration delay) {
        this(delay, null);
    }

    /** Like {@link #RetryLater(Duration)}, with a cause. */
    public RetryLater(Duration delay, @Nullable Throwable cause) {
        this(delay, cause, false);
    }

    private RetryLater(Duration delay, @Nullable Throwable cause, boolean onlyThisEvent) {
        super((onlyThisEvent ? "Retry this event in " : "Retry in ") + delay, cause);
        this.delay = delay.isNegative() ? Duration.ZERO : delay;
        this.onlyThisEvent = onlyThisEvent;
    }

    /**
     * Makes only the handler's event wait, and the events behind it in its lane. The rest of the queue goes on. The
     * handler's transaction rolls back, and the call does not count as an attempt. The wait is stored with the event.
     *
     * <pre>{@code
     * if (payments.isPending(event.orderId())) {
     *     throw RetryLater.thisEvent(Duration.ofMinutes(1));
     * }
     * }</pre>
     *
     * <p>If a {@link Batch} handler throws it, the outbox calls the handler with smaller parts of the batch. An event
     * waits only if the handler throws this for that event alone.
     *
     * @param delay at least 100 ms are used. Zero means {@code outbox.retry.initial-delay}.
     * @throws IllegalArgumentException if the delay is negative
     */
    public static RetryLater thisEvent(Duration delay) {
        if (delay.isNegative()) {
            throw new IllegalArgumentException("RetryLater.thisEvent(" + delay + "): the delay is negative. If the time"
                    + " to wait for has passed, give Duration.ZERO, which waits for outbox.retry.initial-delay.");
        }
        return new RetryLater(delay, null, true);
    }

    /** True if this was made by {@link #thisEvent}, and false if the whole queue waits. */
    public boolean holdsOnlyThisEvent() {
        return onlyThisEvent;
    }

    /** The requested delay, or zero if it was negative. */
    public Duration delay() {
        return delay;
    }
}
