package io.cdioutbox.internal.handler;

import io.cdioutbox.Ordering;
import java.time.Duration;
import java.util.Set;

/**
 * A durable observer with all of its settings resolved.
 *
 * @param names its name and its aliases
 * @param ordering never {@code AUTO}
 * @param concurrency the queue's
 * @param eventsPerTransaction 1 unless it takes single events in a transaction, and may share that
 * @param pacing the queue's
 */
public record Handler(
        String name,
        Set<String> names,
        String queue,
        Ordering ordering,
        boolean transactional,
        boolean takesBatches,
        int concurrency,
        int batchSize,
        int eventsPerTransaction,
        RetryPolicy retry,
        Duration timeout,
        Pacing pacing,
        HandlerInvoker invoker) {
    public static final int LARGEST_GROUP = 1000;

    /** Whether the rows of several calls may be deleted in one statement, after those calls have returned. */
    public boolean sharesAcknowledgements() {
        return !transactional && !takesBatches;
    }

    public Handler with(HandlerInvoker other) {
        return new Handler(
                name,
                names,
                queue,
                ordering,
                transactional,
                takesBatches,
                concurrency,
                batchSize,
                eventsPerTransaction,
                retry,
                timeout,
                pacing,
                other);
    }
}
