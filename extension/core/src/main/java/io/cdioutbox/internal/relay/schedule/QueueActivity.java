package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import java.util.Set;

/**
 * A snapshot of what this node is doing in one queue.
 *
 * @param outcomes the deliveries and failed attempts so far
 * @param longCalls the {@link Row#laneKey} of each lane whose handler has been running for long
 * @param nodeIsFull whether the node has no slot, or no memory for payloads, left
 * @param waitsForTurn whether its rows wait for the queue's rate or brake
 * @param cannotReserve whether the queue has a rate, and the statements that reserve its turns fail
 */
public record QueueActivity(
        Shards owned,
        long outcomes,
        Set<Long> longCalls,
        boolean nodeIsFull,
        boolean waitsForTurn,
        boolean cannotReserve) {}
