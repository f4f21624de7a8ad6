package io.cdioutbox;

/**
 * Declares {@link Outbox#history} with the return type that it had in release 1.0.0. The compiler therefore gives
 * {@code Outbox} a bridge method with that signature, which classes that were compiled against 1.0.0 call.
 */
interface HistorySource {
    Outbox.Selection<DeliveredEvent> history(Filter filter);
}
