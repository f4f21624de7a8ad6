package io.cdioutbox.internal.health;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A question to the database that may be slow, or never be answered. It is asked on another thread, outside any
 * caller's transaction, only when someone wants to know, and never twice at once. Any thread may call it.
 */
final class CachedQuery<T> {
    /** A question that took long rests this many times as long, up to a limit, since it may only have been held up. */
    private static final int REST_PER_COST = 10;

    private static final long LONGEST_REST_BY_COST = Duration.ofMinutes(1).toNanos();
    private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(1);

    private final Executor executor;
    private final Supplier<T> question;
    private final Function<T, Duration> rest;
    private @Nullable T value;
    private @Nullable Throwable failure;
    private boolean asking;
    private long askedAt;
    private long answeredAt = System.nanoTime();
    private long dueAt = answeredAt;

    /**
     * The latest outcome: a value, a failure, or before the first answer neither.
     *
     * @param age the time since that outcome
     * @param unanswered for how long a newer question has been waiting
     */
    record Reading<T>(Optional<T> value, Optional<Throwable> failure, Duration age, Duration unanswered) {}

    /** An answer is kept for at least as long as {@code rest} gives for it. */
    CachedQuery(Executor executor, Supplier<T> question, Function<T, Duration> rest) {
        this.executor = executor;
        this.question = question;
        this.rest = rest;
    }

    /** Asks anew if that is due, and waits for the answer until {@link System#nanoTime()} reaches the deadline. */
    synchronized Reading<T> read(long deadline) {
        if (!asking && System.nanoTime() - dueAt >= 0) {
            asking = true;
            askedAt = System.nanoTime();
            try {
                executor.execute(this::ask);
            } catch (RuntimeException | Error e) {
                answered(null, e, REST_AFTER_FAILURE);
            }
        }
        try {
            while (asking && deadline - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        long now = System.nanoTime();
        return new Reading<>(
                Optional.ofNullable(value),
                Optional.ofNullable(failure),
                Duration.ofNanos(now - answeredAt),
                Duration.ofNanos(asking ? now - askedAt : 0));
    }

    private void ask() {
        try {
            T answer = question.get();
            answered(answer, null, rest.apply(answer));
        } catch (RuntimeException | Error e) {
            answered(null, e, REST_AFTER_FAILURE);
        }
    }

    private synchronized void answered(@Nullable T answer, @Nullable Throwable thrown, Duration kept) {
        value = answer;
        failure = thrown;
        asking = false;
        answeredAt = System.nanoTime();
        // An outage is over as soon as the database answers again, however long it took to fail.
        long byCost = thrown != null ? 0 : Math.min(REST_PER_COST * (answeredAt - askedAt), LONGEST_REST_BY_COST);
        dueAt = answeredAt + Math.max(kept.toNanos(), byCost);
        notifyAll();
    }
}
