package io.cdioutbox.internal.jdbc.sql;

import io.cdioutbox.internal.store.Row;

/**
 * Where a delivery is, which one it is, and the revision that it must still have for a change to apply. The id alone
 * does not tell: a standby that is promoted, or a table that is truncated, gives ids out again.
 */
public record RowKey(String queue, long lane, long id, String deliveryId, int revision) {

    public static RowKey of(Row row) {
        return new RowKey(row.queue(), row.lane(), row.id(), row.envelope().deliveryId(), row.revision());
    }
}
