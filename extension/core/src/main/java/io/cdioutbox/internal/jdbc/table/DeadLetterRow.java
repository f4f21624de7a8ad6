package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.internal.store.Body;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row of the dead letter table.
 *
 * @param id its last id in the delivery table, which gives its position in its lane
 */
public record DeadLetterRow(
        EventColumns event,
        long id,
        DeadLetter.Reason reason,
        int attempts,
        long deadAt,
        @Nullable Failure failure) {

    public static final String SELECT =
            EventColumns.SELECT + ", id, reason, attempts, dead_at, last_exception, last_trace";

    public static DeadLetterRow read(ResultSet row) throws SQLException {
        int at = EventColumns.NEXT;
        return new DeadLetterRow(
                EventColumns.read(row),
                row.getLong(at),
                reasonNamed(row.getString(at + 1)),
                row.getInt(at + 2),
                row.getLong(at + 3),
                EventColumns.readFailure(row, at + 4));
    }

    /** A later release may store a reason that this one does not know. The row must still be listed and replayed. */
    public static DeadLetter.Reason reasonNamed(String name) {
        return Stream.of(DeadLetter.Reason.values())
                .filter(reason -> reason.name().equals(name))
                .findFirst()
                .orElse(DeadLetter.Reason.HANDLER_FAILED);
    }

    public String deliveryId() {
        return event.envelope().deliveryId();
    }

    public List<@Nullable Object> values(Body body) {
        return EventColumns.values(event.envelope(), body, failure, id, reason.name(), attempts, deadAt);
    }
}
