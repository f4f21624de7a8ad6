package io.cdioutbox.internal.handler;

import io.cdioutbox.internal.store.Lanes;
import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * How often and how soon a failed event is tried again.
 *
 * @param maxAttemptsInLane the limit for ordered events: {@link #ENDLESS}, unless the handler sets one
 * @param maxAttemptsOutside the limit for unordered events
 */
public record RetryPolicy(int maxAttemptsInLane, int maxAttemptsOutside, Duration initialDelay, Duration maxDelay) {
    public static final int ENDLESS = Integer.MAX_VALUE;

    private static final double JITTER = 0.1;

    public boolean isLast(int attempt, long lane) {
        return attempt >= (Lanes.isOrdered(lane) ? maxAttemptsInLane : maxAttemptsOutside);
    }

    /** The wait after a failed attempt. Jitter only shortens it, so that the configured delay is an upper bound. */
    public long delayMillis(int attempt, RandomGenerator random) {
        double doubled = Math.scalb((double) initialDelay.toMillis(), attempt - 1);
        return Math.round(Math.min(doubled, (double) maxDelay.toMillis()) * (1 - JITTER * random.nextDouble()));
    }
}
