package io.cdioutbox.internal.jdbc.sql;

import io.cdioutbox.internal.store.Row;

/**
 * Identifies a delivery, with the revision that it must still have for a change to apply. The id alone is not enough: a
 * promoted standby or a truncated table gives ids out again.
 */
public record RowKey(String queue, long lane, long id, String deliveryId, int revision) {

    public static RowKey of(Row row) {
        return new RowKey(row.queue(), row.lane(), row.id(), row.envelope().deliveryId(), row.revision());
    }
}
