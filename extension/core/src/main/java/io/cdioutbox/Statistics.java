package io.cdioutbox;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts of the events that the whole cluster has stored, from {@link Outbox#statistics()}.
 *
 * @param queues every queue that has a handler here, holds an event or is paused, sorted by name
 * @param nodes the running nodes
 * @param store the store that was counted
 */
@ProvidedByOutbox
public record Statistics(List<Queue> queues, List<Node> nodes, StoreId store) {

    /** The counts of the named queue. They are all zero if there is no such queue. */
    public Queue queue(String name) {
        return queues.stream()
                .filter(queue -> queue.name().equals(name))
                .findFirst()
                .orElse(new Queue(name, 0, 0, 0, 0, 0, 0, Duration.ZERO, false, null, 0));
    }

    /** The number of events in all queues that have not been delivered yet. */
    public long waiting() {
        return queues.stream().mapToLong(Queue::waiting).sum();
    }

    /** The number of dead letters in all queues. */
    public long dead() {
        return queues.stream().mapToLong(Queue::dead).sum();
    }

    /**
     * The counts of one queue.
     *
     * @param waiting all events that have not been delivered yet, including the next three kinds
     * @param retrying those that have failed and will be tried again
     * @param delayed those whose {@link Outbox.Firing#notBefore} time has not come, and those that
     *     {@link RetryLater#thisEvent} holds and that have not failed
     * @param orphaned those whose handler no running node has
     * @param blockedLanes the lanes whose first event has failed
     * @param dead the dead letters
     * @param oldest the age of the oldest waiting event, or zero. A delayed event ages from the end of its delay.
     * @param heldUntil the end of the wait that a {@link RetryLater} asked for; null if there is no such wait now, or
     *     if the queue is paused. {@link Outbox#resume} ends it early.
     * @param failing the retrying events that are in no lane, and have failed five times or more
     */
    @ProvidedByOutbox
    public record Queue(
            String name,
            long waiting,
            long retrying,
            long delayed,
            long orphaned,
            long blockedLanes,
            long dead,
            Duration oldest,
            boolean paused,
            @Nullable Instant heldUntil,
            long failing) {}

    /**
     * One running copy of the application.
     *
     * @param id a random id that changes at each start
     * @param worker false if the node only fires events
     * @param shares for each queue that the node delivers from, the fraction that it owns, from 0 to 1
     */
    @ProvidedByOutbox
    public record Node(String id, boolean worker, Map<String, Double> shares) {}
}
