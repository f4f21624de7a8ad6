package io.cdioutbox;

import java.util.List;

/**
 * What {@link Outbox#dispatch} did in one queue.
 *
 * @param delivered the number of events that it delivered
 * @param failures what the failed attempts threw, at most the first 100
 */
@ProvidedByOutbox
public record DispatchResult(String queue, int delivered, List<Throwable> failures) {

    /** Whether no attempt failed. */
    public boolean succeeded() {
        return failures.isEmpty();
    }
}
