package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.relay.schedule.QueueState;

/** What became of a row that a worker took up. {@link DeliveryExecutor} decides it, and {@link QueueState} acts on it. */
public sealed interface Outcome {

    /** Handled and deleted: the lane goes on. */
    record Delivered() implements Outcome {}

    /** Handled, and to be deleted together with others: the lane waits for that. */
    record Handled() implements Outcome {}

    /** The attempt failed and was counted: the row waits, and so does its lane. */
    record Postponed(long dueAt) implements Outcome {}

    /** The attempt failed for the last time: the row is a dead letter. */
    record Buried() implements Outcome {}

    /** The handler asked the whole queue to wait. */
    record Held(long until) implements Outcome {}

    /** Nothing was counted, and the row may have changed or gone: only a new read can tell. */
    record Unsettled() implements Outcome {}

    /** The attempt was called off, or failed through what may be no fault of its own, and was not counted. */
    record Excused() implements Outcome {}

    /** An earlier event must go first, and is filed in another queue or lane. */
    record Deferred() implements Outcome {}

    /** The store failed, and nothing was counted: the queue rests until a poll succeeds. */
    record Interrupted() implements Outcome {}
}
