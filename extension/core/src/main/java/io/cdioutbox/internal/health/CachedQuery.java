package io.cdioutbox.internal.health;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A query that may be slow, or never return. It runs on another thread, outside any caller's transaction, only when
 * someone wants its result, and never twice at once. Any thread may call it.
 */
final class CachedQuery<T> {
    /**
     * A result is cached for this many times the query's duration. There is a limit, since the query may only have been
     * blocked.
     */
    private static final int LIFETIME_PER_DURATION = 10;

    private static final long LONGEST_LIFETIME_BY_DURATION =
            Duration.ofMinutes(1).toNanos();
    private static final Duration FAILURE_LIFETIME = Duration.ofSeconds(1);

    private final Executor executor;
    private final Supplier<T> query;
    private final Function<T, Duration> lifetime;
    private @Nullable T value;
    private @Nullable Throwable failure;
    private boolean running;
    private long startedAt;
    private long endedAt = System.nanoTime();
    private long expiresAt = endedAt;

    /**
     * The latest outcome: a value, a failure, or neither before the first query has ended.
     *
     * @param age the time since that outcome
     * @param unanswered for how long a newer query has been running
     */
    record Reading<T>(Optional<T> value, Optional<Throwable> failure, Duration age, Duration unanswered) {
        static <T> Reading<T> none() {
            return new Reading<>(Optional.empty(), Optional.empty(), Duration.ZERO, Duration.ZERO);
        }
    }

    /** {@code lifetime} gives the least time for which a result is cached. */
    CachedQuery(Executor executor, Supplier<T> query, Function<T, Duration> lifetime) {
        this.executor = executor;
        this.query = query;
        this.lifetime = lifetime;
    }

    /** Starts the query if the result has expired, and is at least this old. The first query starts at once. */
    synchronized void refresh(Duration leastAge) {
        long now = System.nanoTime();
        boolean isFirst = value == null && failure == null;
        if (!running && now - expiresAt >= 0 && (isFirst || now - endedAt >= leastAge.toNanos())) {
            running = true;
            startedAt = System.nanoTime();
            try {
                executor.execute(this::run);
            } catch (RuntimeException | Error e) {
                ended(null, e, FAILURE_LIFETIME);
            }
        }
    }

    /** Waits for a running query until {@link System#nanoTime()} reaches the deadline. */
    synchronized Reading<T> read(long deadline) {
        try {
            while (running && deadline - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        long now = System.nanoTime();
        return new Reading<>(
                Optional.ofNullable(value),
                Optional.ofNullable(failure),
                Duration.ofNanos(now - endedAt),
                Duration.ofNanos(running ? now - startedAt : 0));
    }

    private void run() {
        try {
            T result = query.get();
            ended(result, null, lifetime.apply(result));
        } catch (RuntimeException | Error e) {
            ended(null, e, FAILURE_LIFETIME);
        }
    }

    private synchronized void ended(@Nullable T result, @Nullable Throwable thrown, Duration kept) {
        value = result;
        failure = thrown;
        running = false;
        endedAt = System.nanoTime();
        // A failure is not cached for longer because it was slow, or the end of an outage would show late.
        long byDuration = thrown != null
                ? 0
                : Math.min(LIFETIME_PER_DURATION * (endedAt - startedAt), LONGEST_LIFETIME_BY_DURATION);
        expiresAt = endedAt + Math.max(kept.toNanos(), byDuration);
        notifyAll();
    }
}
