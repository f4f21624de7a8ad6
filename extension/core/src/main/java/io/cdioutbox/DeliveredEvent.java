package io.cdioutbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that its handler has dealt with. It is kept while {@code outbox.history.enabled} is set, until its retention
 * ends.
 *
 * @param event the event
 * @param attempts the attempts made, with the one that succeeded
 * @param deliveredAt when it was acknowledged
 * @param lastFailure the latest failure before that, if there was one
 */
@ProvidedByOutbox
public record DeliveredEvent(
        StoredEvent event,
        int attempts,
        Instant deliveredAt,
        @Nullable Failure lastFailure) {}
