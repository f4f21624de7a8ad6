package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.store.Row;

/**
 * Where a delivery is, which one it is, and the revision that it must still have for a change to apply. The id alone
 * does not tell: a standby that is promoted, or a table that is truncated, gives ids out again.
 */
record Address(String queue, long lane, long id, String deliveryId, int revision) {

    static Address of(Row row) {
        return new Address(row.queue(), row.lane(), row.id(), row.envelope().deliveryId(), row.revision());
    }
}
