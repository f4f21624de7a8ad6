package io.cdioutbox;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes the event that a {@link Durable} handler is processing, and the current attempt.
 *
 * <pre>{@code
 * @Durable
 * void charge(@Observes OrderPlaced event, Delivery delivery) {
 *     gateway.charge(event.total(), delivery.id());
 * }
 * }</pre>
 *
 * <p>As a parameter of the handler, it may be kept and passed to other threads. Injected into a field, it describes the
 * event that the calling thread is handling. Its methods then throw {@link IllegalStateException} on any other thread,
 * and in a batch handler, which uses {@link Batch#deliveries()}.
 */
@ProvidedByOutbox
public interface Delivery {

    /** An idempotency key. It differs for each event and handler, and is the same on every attempt and replay. */
    String id();

    /** The number of this attempt, from 1. A crash or a {@link RetryLater} may repeat a number. */
    int attempt();

    /** When the event was fired, or the time that was given to {@link Outbox.Firing#occurredAt}. */
    Instant firedAt();

    /** The handler's name. */
    String handler();

    /** The queue's name. */
    String queue();

    /** The store in which the handler runs. */
    StoreId store();

    /** The event's {@linkplain OrderingKey key} as text, or null if it has none. */
    @Nullable
    String key();

    /** What the {@link ContextPropagator}s and tracing captured when the event was fired. */
    Map<String, String> headers();

    /** The {@linkplain EventType#name() stored name} of the event's class. */
    String type();

    /** The {@linkplain EventType#version() version} of {@link #payload()}. */
    int version();

    /** The event as it is stored, before any {@link Upcaster}. It is JSON unless you supply a serializer. */
    String payload();
}
