package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.relay.delivery.FailureListener;

/** Is notified of what the relay does. It is called from many threads, and never under the relay's lock. */
public interface RelayListener extends FailureListener {

    /** A run of a queue has delivered events. Must not throw. */
    default void dispatched(String queue, int count) {}

    /** A poll was answered. It is idle if none of this node's queues has a row. Must not throw. */
    default void polled(boolean idle) {}

    /** A poll was not answered. Must not throw. */
    default void pollFailed() {}

    /** A heartbeat found part of this node's share of a queue still claimed by another node. Must not throw. */
    default void contended(String queue) {}
}
