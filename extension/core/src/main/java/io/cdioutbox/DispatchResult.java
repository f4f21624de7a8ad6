package io.cdioutbox;

import java.util.List;

/**
 * What {@link Outbox#dispatch} did in one queue.
 *
 * @param queue the queue's name
 * @param delivered the events delivered
 * @param failures what the failed attempts threw, the first hundred at most
 */
@ProvidedByOutbox
public record DispatchResult(String queue, int delivered, List<Throwable> failures) {

    /** Whether no attempt failed. */
    public boolean succeeded() {
        return failures.isEmpty();
    }
}
