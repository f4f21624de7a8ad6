package io.cdioutbox;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One handler's copy of an event, as an operator sees it.
 *
 * @param id the {@link Delivery#id()}
 * @param queue the queue's name
 * @param handler the handler's name
 * @param type the stored name of the event's type
 * @param version the version of the payload
 * @param key the text of the event's key, if it has one
 * @param firedAt when it was stored
 * @param headers what was captured at {@code fire}
 * @param payload the event as it is stored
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
