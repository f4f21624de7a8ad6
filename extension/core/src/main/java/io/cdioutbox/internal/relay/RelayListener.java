package io.cdioutbox.internal.relay;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Row;

/** Hears what the relay does. It is called from many threads, and never under the relay's lock. */
public interface RelayListener {

    /** A run of a queue has delivered events. Must not throw. */
    default void dispatched(String queue, int count) {}

    /** A failed attempt has been recorded. The row has its body. Must not throw. */
    default void failed(Handler handler, Row row, Throwable cause, boolean last) {}

    /** Called in the transaction that makes a dead letter, with the {@link Envelope#context()} of its event. */
    default void deadLettering(DeadLettered letter, String context) {}

    /** A poll was answered. It is idle if none of this node's queues has a row. Must not throw. */
    default void polled(boolean idle) {}

    /** A poll was not answered. Must not throw. */
    default void pollFailed() {}

    /** A heartbeat found part of this node's share of a queue still claimed by another node. Must not throw. */
    default void contended(String queue) {}
}
