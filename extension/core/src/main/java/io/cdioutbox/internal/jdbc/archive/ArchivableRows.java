package io.cdioutbox.internal.jdbc.archive;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.EndedRow;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.WholeTraces;
import io.cdioutbox.internal.store.Body;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** The history or the dead letters, as archival needs them. Pass rows back in the order in which they were read. */
public final class ArchivableRows {

    private static final Sql SET_TRACE =
            Sql.locking("UPDATE outbox_archive {BY_KEY} SET last_trace = ? WHERE ended_at = ? AND delivery_id = ?");

    private final Jdbc jdbc;
    private final String table;
    private final String endedAt;
    private final String outcome;

    private ArchivableRows(Jdbc jdbc, Table table, String endedAt, String reason) {
        this.jdbc = jdbc;
        this.table = table.name();
        this.endedAt = endedAt;
        this.outcome = endedAt + ", " + reason + ", attempts, last_exception, last_trace";
    }

    public static ArchivableRows delivered(Jdbc jdbc) {
        return new ArchivableRows(jdbc, EventTables.HISTORY, "delivered_at", "NULL");
    }

    public static ArchivableRows dead(Jdbc jdbc) {
        return new ArchivableRows(jdbc, EventTables.DEAD_LETTER, "dead_at", "reason");
    }

    /** The oldest rows that ended before the given time, in an order that is the same at each call. */
    public List<ArchivableRow> before(long time, int limit) {
        Sql sql = Sql.indexed("%s, %s FROM %s WHERE %s < ? ORDER BY %s, delivery_id {LIMIT}"
                .formatted(EventColumns.SELECT, outcome, table, endedAt, endedAt));
        var traces = new WholeTraces(jdbc);
        return jdbc.query(sql, ArchivableRows::read, time, limit).stream()
                .map(row -> new ArchivableRow(
                        row.event(), row.endedAt(), row.reason(), row.attempts(), traces.of(row.failure())))
                .toList();
    }

    /** Empty if the body is large and its row has been deleted since it was read. */
    public Optional<Body> body(ArchivableRow row) {
        return row.event().bodyOr(() -> {
            Clause where = same(List.of(row));
            Sql sql = Sql.indexed(EventColumns.SELECT_BODY + " FROM " + table + " WHERE " + where.text());
            return jdbc.first(sql, EventColumns::readBody, where.values());
        });
    }

    /** Deletes the rows in one transaction, and returns how many were still there. */
    public int delete(List<ArchivableRow> rows) {
        Clause delete = Clause.of("DELETE {TARGET} FROM " + table + " {BY_KEY}");
        return change(rows, where -> jdbc.change(delete, where));
    }

    /** Moves the rows to the archive table in one transaction, and returns how many were still there. */
    public int moveToArchive(List<ArchivableRow> rows) {
        Clause copy = EventTables.copyInto(EventTables.ARCHIVE, Clause.of(outcome));
        return jdbc.atomically(() -> {
            int moved = change(rows, where -> jdbc.dialect().move(jdbc, table, copy, where));
            rows.forEach(this::archiveWholeTrace);
            return moved;
        });
    }

    /** The archive table is read with plain SQL, so its traces must refer to no other table. */
    private void archiveWholeTrace(ArchivableRow row) {
        Failure failure = row.failure();
        if (failure != null) {
            jdbc.update(
                    SET_TRACE,
                    failure.trace(),
                    row.endedAt(),
                    row.event().envelope().deliveryId());
        }
    }

    private int change(List<ArchivableRow> rows, ToIntFunction<Clause> change) {
        return jdbc.atomically(() -> ListSplitter.sumOverChunks(rows, chunk -> change.applyAsInt(same(chunk))));
    }

    private Clause same(List<ArchivableRow> rows) {
        return EndedRow.same(
                endedAt,
                rows.stream()
                        .map(row -> new EndedRow(
                                row.endedAt(), row.event().envelope().deliveryId()))
                        .toList());
    }

    private static ArchivableRow read(ResultSet row) throws SQLException {
        int at = EventColumns.NEXT;
        return new ArchivableRow(
                EventColumns.read(row),
                row.getLong(at),
                row.getString(at + 1),
                row.getInt(at + 2),
                EventColumns.readFailure(row, at + 3));
    }
}
