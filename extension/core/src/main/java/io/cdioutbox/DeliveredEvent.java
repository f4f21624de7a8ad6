package io.cdioutbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that its handler has processed. The outbox keeps these only if {@code outbox.history.enabled} is set, for
 * {@code outbox.history.retention}. Read them with {@link Outbox#history}.
 *
 * @param attempts the number of attempts, including the one that succeeded
 * @param lastFailure the last failure before the success, or null if there was none
 */
@ProvidedByOutbox
public record DeliveredEvent(
        StoredEvent event,
        int attempts,
        Instant deliveredAt,
        @Nullable Failure lastFailure) {}
