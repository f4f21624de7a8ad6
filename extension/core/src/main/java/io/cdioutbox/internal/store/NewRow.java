package io.cdioutbox.internal.store;

import java.io.Serializable;

/**
 * A row to insert.
 *
 * @param notBefore when it may run, in milliseconds since the epoch, or 0 for at once
 */
public record NewRow(Envelope envelope, Body body, long notBefore) implements Serializable {

    /** The lane to insert it in. */
    public long lane() {
        return notBefore == 0 ? envelope.homeLane() : Lanes.parkedUntil(notBefore);
    }
}
