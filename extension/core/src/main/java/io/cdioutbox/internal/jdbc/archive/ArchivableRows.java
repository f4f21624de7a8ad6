package io.cdioutbox.internal.jdbc.archive;

import static io.cdioutbox.internal.jdbc.sql.Table.Column.bigint;
import static io.cdioutbox.internal.jdbc.sql.Table.Column.integer;
import static io.cdioutbox.internal.jdbc.sql.Table.Column.text;

import io.cdioutbox.internal.jdbc.admin.HistorySelection;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.RowTransfer;
import io.cdioutbox.internal.store.Body;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** The history or the dead letters, as archival needs them. A list of rows is in the order in which it was read. */
public final class ArchivableRows {
    private static final Table ARCHIVE = Table.ofEvents(
            "outbox_archive",
            bigint("ended_at"),
            text("reason"),
            integer("attempts"),
            text("last_exception"),
            text("last_trace"));

    private final Supplier<Jdbc> prepared;
    private final String table;
    private final String endedAt;
    private final String outcome;

    private ArchivableRows(Supplier<Jdbc> prepared, Table table, String endedAt, String reason) {
        this.prepared = prepared;
        this.table = table.name();
        this.endedAt = endedAt;
        this.outcome = endedAt + ", " + reason + ", attempts, last_exception, last_trace";
    }

    public static ArchivableRows delivered(Supplier<Jdbc> prepared) {
        return new ArchivableRows(prepared, HistorySelection.TABLE, "delivered_at", "NULL");
    }

    public static ArchivableRows dead(Supplier<Jdbc> prepared) {
        return new ArchivableRows(prepared, DeadLetterRow.TABLE, "dead_at", "reason");
    }

    /** The oldest rows that ended before the given time, in an order that is the same at each call. */
    public List<ArchivableRow> before(long time, int limit) {
        Sql sql = Sql.indexed("%s, %s FROM %s WHERE %s < ? ORDER BY %s, delivery_id {LIMIT}"
                .formatted(EventColumns.SELECT, outcome, table, endedAt, endedAt));
        return prepared.get().query(sql, ArchivableRows::read, time, limit);
    }

    /** Gives nothing if a large body's row has gone since it was read. */
    public Optional<Body> body(ArchivableRow row) {
        return Optional.ofNullable(row.body()).or(() -> {
            Clause where = same(List.of(row));
            Sql sql = Sql.indexed(EventColumns.SELECT_BODY + " FROM " + table + " WHERE " + where.text());
            return prepared.get().query(sql, EventColumns::readBody, where.values()).stream()
                    .findFirst();
        });
    }

    /** Deletes the rows in one transaction, and tells how many were still there. */
    public int delete(List<ArchivableRow> rows) {
        Clause delete = Clause.of("DELETE {TARGET} FROM " + table + " {BY_KEY}");
        return change(rows, where -> prepared.get().change(delete, where));
    }

    /** Moves the rows to the archive table in one transaction, and tells how many were still there. */
    public int moveToArchive(List<ArchivableRow> rows) {
        Jdbc jdbc = prepared.get();
        var move = new RowTransfer(table, ARCHIVE, Clause.of(outcome));
        return change(rows, where -> jdbc.dialect().move(jdbc, move, where));
    }

    private int change(List<ArchivableRow> rows, ToIntFunction<Clause> change) {
        return prepared.get().atomically(() -> ListSplitter.of(rows).stream()
                .map(this::same)
                .mapToInt(change)
                .sum());
    }

    /**
     * The time tells a letter from the same one, replayed and dead again. The pairs let MySQL lock by primary key alone,
     * and the range leads the others to an index.
     */
    private Clause same(List<ArchivableRow> rows) {
        List<List<?>> pairs = Clause.padded(rows).stream()
                .<List<?>>map(row -> List.of(row.endedAt(), row.envelope().deliveryId()))
                .toList();
        String anyPair = Clause.repeat(endedAt + " = ? AND delivery_id = ?", " OR ", pairs.size());
        return Clause.of(endedAt + " >= ?", rows.get(0).endedAt())
                .and(Clause.of(endedAt + " <= ?", rows.get(rows.size() - 1).endedAt()))
                .and(new Clause("(" + anyPair + ")", pairs));
    }

    private static ArchivableRow read(ResultSet row) throws SQLException {
        EventColumns event = EventColumns.read(row);
        int at = EventColumns.NEXT;
        return new ArchivableRow(
                event.envelope(),
                event.size(),
                event.body(),
                row.getLong(at),
                row.getString(at + 1),
                row.getInt(at + 2),
                EventColumns.readFailure(row, at + 3));
    }
}
