package io.cdioutbox;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of the whole cluster's outbox at one moment.
 *
 * @param queues every queue that is declared or holds an event, by name
 * @param nodes the live nodes
 */
@ProvidedByOutbox
public record Statistics(List<Queue> queues, List<Node> nodes) {

    /** The figures of the named queue: all zero if it is unknown. */
    public Queue queue(String name) {
        return queues.stream()
                .filter(queue -> queue.name().equals(name))
                .findFirst()
                .orElse(new Queue(name, 0, 0, 0, 0, 0, 0, Duration.ZERO, false, null));
    }

    /** The events of all queues that have yet to be delivered. */
    public long waiting() {
        return queues.stream().mapToLong(Queue::waiting).sum();
    }

    /** The dead letters of all queues. */
    public long dead() {
        return queues.stream().mapToLong(Queue::dead).sum();
    }

    /**
     * The figures of one queue.
     *
     * @param name the queue's name
     * @param waiting all events that have yet to be delivered, the next three kinds included
     * @param retrying those that have failed and will be tried again
     * @param delayed those whose time has not come
     * @param orphaned those whose handler no live node has
     * @param blockedLanes the lanes whose head has failed
     * @param dead the dead letters
     * @param oldest the age of the oldest waiting event that is not delayed
     * @param paused whether {@link Outbox#pause} holds it
     * @param heldUntil the end of the wait that a {@link RetryLater} asked for; null if there is none, or it is over, or
     *     the queue is paused. {@link Outbox#resume} ends it early.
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
            @Nullable Instant heldUntil) {}

    /**
     * One running copy of the application.
     *
     * @param id random for each start
     * @param worker false if it only fires
     * @param shares for each queue that it works on, the part that it owns, from 0 to 1
     */
    @ProvidedByOutbox
    public record Node(String id, boolean worker, Map<String, Double> shares) {}
}
