package io.cdioutbox;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An event as it is stored for one handler. An event that has three handlers is stored three times.
 *
 * @param id the {@link Delivery#id()}
 * @param type the {@linkplain EventType#name() stored name} of the event's class
 * @param version the {@linkplain EventType#version() version} of the payload
 * @param key the event's {@linkplain OrderingKey key} as text, or null if it has none
 * @param firedAt when it was fired, whatever time was given to {@link Outbox.Firing#occurredAt}
 * @param headers what the {@link ContextPropagator}s and tracing captured when it was fired
 * @param payload the event as text, which is JSON unless you supply a serializer
 */
@ProvidedByOutbox
public record StoredEvent(
        String id,
        String queue,
        String handler,
        String type,
        int version,
        @Nullable String key,
        Instant firedAt,
        Map<String, String> headers,
        String payload) {}
