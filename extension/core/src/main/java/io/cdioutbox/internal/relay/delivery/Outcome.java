package io.cdioutbox.internal.relay.delivery;

/** What became of a row that a worker took. {@link DeliveryExecutor} decides it, and the scheduler acts on it. */
public sealed interface Outcome {

    /** Handled and deleted: the lane goes on. */
    record Delivered() implements Outcome {}

    /** Handled, and to be deleted together with others: the lane waits for that. */
    record Handled() implements Outcome {}

    /** The attempt failed and was counted: the row waits, and so does its lane. */
    record Postponed(long dueAt) implements Outcome {}

    /** The attempt failed for the last time: the row is a dead letter. */
    record DeadLettered() implements Outcome {}

    /** The handler asked the whole queue to wait. */
    record Held(long until) implements Outcome {}

    /** The handler asked this event to wait: the row waits, and so does its lane. Nothing failed. */
    record EventHeld(long until) implements Outcome {}

    /** The row has changed or is gone, so it must be read again. Nothing was counted. */
    record Changed() implements Outcome {}

    /** The attempt was cancelled, or failed for a reason that may lie outside the event. It was not counted. */
    record Uncounted() implements Outcome {}

    /** The row's group ended before its call, or rolled that back: it must be read again. Nothing was counted. */
    record Left() implements Outcome {}

    /** An earlier event must go first, and is stored in another queue or lane. */
    record Deferred() implements Outcome {}

    /** The store failed, and nothing was counted: the queue waits until a poll succeeds. */
    record StoreFailed() implements Outcome {}

    /** Whether the job's other rows must wait too. */
    default boolean stopsTheQueue() {
        return this instanceof Held || this instanceof StoreFailed;
    }
}
