package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.store.Envelope;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Dead letters of one handler that have exactly the same reason and stored failure, and so the same cause.
 *
 * @param firstId the lowest of their delivery ids
 */
record EqualLetters(
        String queue,
        String handler,
        DeadLetter.Reason reason,
        @Nullable Failure failure,
        long count,
        long lastDeadAt,
        String firstId) {

    private static final String EQUAL = "queue, handler, reason, last_exception, last_trace";
    private static final int MAX_GROUPS = 2000;
    private static final int SAMPLE_SIZE = 1000;

    static EqualLetters of(DeadLetterRow row) {
        Envelope envelope = row.event().envelope();
        return new EqualLetters(
                envelope.queue(), envelope.handler(), row.reason(), row.failure(), 1, row.deadAt(), row.deliveryId());
    }

    /** The groups by their first ids. Empty if the database cannot make them, or they are too many to hold in memory. */
    static Optional<List<EqualLetters>> read(Jdbc jdbc, Clause where) {
        String from = " FROM outbox_dead_letter WHERE " + where.text();
        if (!jdbc.dialect().groupsByLongText() || manyDiffer(jdbc, from, where)) {
            return Optional.empty();
        }
        Sql sql = Sql.scanning("SELECT " + EQUAL + ", COUNT(*), MAX(dead_at), MIN(delivery_id)" + from + " GROUP BY "
                + EQUAL + " ORDER BY MIN(delivery_id) {LIMIT}");
        List<EqualLetters> groups = jdbc.query(sql, EqualLetters::readGroup, where.values(), MAX_GROUPS + 1);
        return groups.size() > MAX_GROUPS ? Optional.empty() : Optional.of(groups);
    }

    /** Messages often quote an id. A sample shows that before the database has made a million groups in vain. */
    private static boolean manyDiffer(Jdbc jdbc, String from, Clause where) {
        Sql sql = Sql.scanning("SELECT last_trace" + from + " ORDER BY {ID_ORDER} {LIMIT}");
        List<Integer> traces = jdbc.query(sql, row -> StoredText.read(row, 1).hashCode(), where.values(), SAMPLE_SIZE);
        return Set.copyOf(traces).size() > SAMPLE_SIZE / 2;
    }

    private static EqualLetters readGroup(ResultSet row) throws SQLException {
        return new EqualLetters(
                StoredText.read(row, 1),
                StoredText.read(row, 2),
                DeadLetterRow.reasonNamed(row.getString(3)),
                EventColumns.readFailure(row, 4),
                row.getLong(6),
                row.getLong(7),
                StoredText.read(row, 8));
    }
}
