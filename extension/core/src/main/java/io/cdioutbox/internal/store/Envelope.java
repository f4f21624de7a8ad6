package io.cdioutbox.internal.store;

import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What never changes about one handler's copy of an event, apart from its {@link Body}.
 *
 * @param deliveryId a UUID in its usual text
 * @param queue of at most {@link #MAX_NAME_LENGTH} characters, as is {@code handler}
 * @param homeLane the lane in which it runs once it is due: {@link Lanes#UNORDERED} or an ordered one
 * @param type the stored name of the event's type, of any length
 * @param firedAt when it was stored, in milliseconds since the epoch
 * @param occurredAt the time of occurrence, if the caller gave one
 * @param context the propagated headers, as {@link Headers} writes them; in a batch, only those that inform differ
 * @param trace the headers of tracing, in the same form
 */
public record Envelope(
        String deliveryId,
        String queue,
        String handler,
        long homeLane,
        String type,
        int version,
        long firedAt,
        @Nullable Instant occurredAt,
        String context,
        String trace)
        implements Serializable {

    public static final int MAX_NAME_LENGTH = 400;
}
