package io.cdioutbox.internal.store;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row to insert.
 *
 * @param notBefore when it may run, in milliseconds since the epoch, or 0 for at once
 * @param name null unless it was fired with {@code replacing}
 */
public record NewRow(
        Envelope envelope,
        Body body,
        long notBefore,
        @Nullable Name name) implements Serializable {
    /**
     * Which copy a row replaces.
     *
     * @param hashes those of the event's name with each name of its type, the present one first
     * @param handlers the name and the aliases of the row's handler
     */
    public record Name(List<String> hashes, Set<String> handlers) implements Serializable {}

    public NewRow(Envelope envelope, Body body, long notBefore) {
        this(envelope, body, notBefore, null);
    }

    /** The lane to insert it in. */
    public long lane() {
        return notBefore == 0 ? envelope.homeLane() : Lanes.parkedUntil(notBefore);
    }
}
