package io.cdioutbox;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What delivers from one store and what slows it, as one node sees it, from {@link Outbox#status()}.
 *
 * @param at the time by the outbox's clock, which due times follow
 * @param handlers this node's handlers, sorted by name
 * @param queues every queue that has a handler here, or is paused or held, sorted by name
 * @param hasWorker whether any running node has its worker on
 * @param keepsHistory whether this node keeps the events that it delivers
 */
@ProvidedByOutbox
public record OutboxStatus(
        Instant at, List<Handler> handlers, List<Queue> queues, boolean hasWorker, boolean keepsHistory) {

    /** The named queue. Nothing slows one that is not listed. */
    public Queue queue(String name) {
        return queues.stream()
                .filter(queue -> queue.name().equals(name))
                .findFirst()
                .orElse(new Queue(name, false, null, false, Duration.ZERO, 0, 0));
    }

    /**
     * A handler, with its settings applied.
     *
     * @param eventClass the class that it observes, singly or in a {@link Batch}
     * @param eventType the {@linkplain EventType#name() stored name} of that class
     * @param ordering never {@code AUTO}. With {@code PER_KEY}, an event that has no key may keep no order.
     * @param store the store that it names, or null if it runs in the store of its event
     */
    @ProvidedByOutbox
    public record Handler(
            String name,
            Class<?> eventClass,
            String eventType,
            String queue,
            Ordering ordering,
            boolean transactional,
            boolean takesBatches,
            @Nullable StoreId store) {}

    /**
     * The state of one queue.
     *
     * @param heldUntil as {@link Statistics.Queue#heldUntil()}
     * @param braked whether the brake slows it on this node, because all of its calls fail
     * @param interval the least time between two calls under its {@linkplain Durable#rate() rate}, or zero
     * @param delivered the events that this node has delivered since it started
     * @param failed the attempts that have failed on this node since it started
     */
    @ProvidedByOutbox
    public record Queue(
            String name,
            boolean paused,
            @Nullable Instant heldUntil,
            boolean braked,
            Duration interval,
            long delivered,
            long failed) {}
}
