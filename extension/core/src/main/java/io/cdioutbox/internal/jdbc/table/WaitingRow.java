package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.store.Envelope;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A row of the delivery table, parked or not, with all that is needed to show it or to move it. */
public record WaitingRow(
        EventColumns event,
        RowKey key,
        int attempts,
        long dueAt,
        @Nullable Failure failure) {

    public static final String SELECT =
            EventColumns.SELECT + ", lane, id, revision, attempts, due_at, last_exception, last_trace";

    public static WaitingRow read(ResultSet row) throws SQLException {
        EventColumns event = EventColumns.read(row);
        int at = EventColumns.NEXT;
        Envelope envelope = event.envelope();
        var key = new RowKey(
                envelope.queue(), row.getLong(at), row.getLong(at + 1), envelope.deliveryId(), row.getInt(at + 2));
        return new WaitingRow(
                event, key, row.getInt(at + 3), row.getLong(at + 4), EventColumns.readFailure(row, at + 5));
    }
}
