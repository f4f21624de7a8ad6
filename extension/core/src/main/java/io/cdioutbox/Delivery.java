package io.cdioutbox;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One handler's copy of one event. Inject it into a handler's bean, or take it as a parameter of the handler.
 *
 * <pre>{@code
 * @Durable
 * void charge(@Observes OrderPlaced event, Delivery delivery) {
 *     gateway.charge(event.total(), delivery.id());
 * }
 * }</pre>
 */
@ProvidedByOutbox
public interface Delivery {

    /** The same on every attempt and replay, and different for each event and handler: an idempotency key. */
    String id();

    /** The number of this attempt, from 1. */
    int attempt();

    /** When the event was fired, or the time that was given to {@link Outbox.Firing#occurredAt}. */
    Instant firedAt();

    /** The handler's name. */
    String handler();

    /** The queue's name. */
    String queue();

    /** The text of the event's key, or null if it has none. */
    @Nullable
    String key();

    /** What the {@link ContextPropagator}s and tracing captured when the event was fired. */
    Map<String, String> headers();

    /** The stored name of the event's type. */
    String type();

    /** The version of {@link #payload()}. */
    int version();

    /** The event as it is stored: JSON, unless the application has a serializer of its own. */
    String payload();
}
