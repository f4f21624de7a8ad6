package io.cdioutbox.internal.jdbc.table;

import static io.cdioutbox.internal.jdbc.sql.Table.Column.bigint;
import static io.cdioutbox.internal.jdbc.sql.Table.Column.integer;
import static io.cdioutbox.internal.jdbc.sql.Table.Column.text;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The hot table: how its rows are written and read, and how they leave it for another place. */
public final class DeliveryTable {
    public static final Table TABLE = Table.ofEvents(
            "outbox_delivery",
            bigint("lane"),
            bigint("due_at"),
            integer("revision"),
            integer("attempts"),
            text("last_exception"),
            text("last_trace"));

    /** The start of a query whose rows {@link #readRow} understands. */
    public static final String SELECT =
            EventColumns.SELECT + ", id, revision, attempts, due_at, last_exception, started_by";

    public static final String DELETE = "DELETE {TARGET} FROM outbox_delivery {BY_KEY}";

    public static final String FIRST_ROWS = " ORDER BY {LANE_ORDER} {LIMIT}";

    private static final Sql BODY = Sql.indexed(EventColumns.SELECT_BODY + " FROM outbox_delivery WHERE {ROW}");

    private DeliveryTable() {}

    public static List<@Nullable Object> values(NewRow row) {
        return EventColumns.values(row.envelope(), row.body(), row.lane(), row.notBefore(), 0, 0, null, null);
    }

    /** The values of a parked row for the end of its home lane. */
    public static List<@Nullable Object> promoted(WaitingRow row, Body body) {
        Envelope envelope = row.event().envelope();
        Failure failure = row.failure();
        return EventColumns.values(
                envelope,
                body,
                envelope.homeLane(),
                row.dueAt(),
                row.address().revision() + 1,
                row.attempts(),
                failure == null ? null : failure.exception(),
                failure == null ? null : failure.trace());
    }

    public static Row readRow(ResultSet row) throws SQLException {
        EventColumns event = EventColumns.read(row);
        int at = EventColumns.NEXT;
        return new Row(
                row.getLong(at),
                row.getInt(at + 1),
                row.getInt(at + 2),
                row.getLong(at + 3),
                StoredText.readNullable(row, at + 4),
                StoredText.readNullable(row, at + 5),
                event.envelope(),
                event.size(),
                event.body());
    }

    /** A query for the deliveries as they are now, where {@link Jdbc#readsSnapshot}. It locks them, so name their ids. */
    public static Sql pastSnapshot(String select, Clause where) {
        return Sql.locking(select + " FROM outbox_delivery {BY_KEY} WHERE " + where.text() + " FOR UPDATE");
    }

    public static Optional<Body> body(Jdbc jdbc, RowKey address) {
        return jdbc.query(BODY, EventColumns::readBody, jdbc.dialect().key(address)).stream()
                .findFirst();
    }

    public static Optional<Body> body(Jdbc jdbc, WaitingRow row) {
        return Optional.ofNullable(row.event().body()).or(() -> body(jdbc, row.address()));
    }

    /**
     * Moves those rows of one queue that are unchanged, in a transaction for each of the {@link ListSplitter}. Each
     * transaction begins with a write, as SQLite needs.
     *
     * @param values makes the row to insert
     * @param inTransaction is told of each row that moves
     * @return the rows that moved
     */
    public static List<WaitingRow> move(
            Jdbc jdbc,
            List<WaitingRow> rows,
            Table destination,
            BiFunction<WaitingRow, Body, List<?>> values,
            BiConsumer<WaitingRow, Body> inTransaction) {
        var moved = new ArrayList<WaitingRow>();
        for (List<WaitingRow> chunk :
                ListSplitter.bySize(rows, row -> row.event().size())) {
            List<RowWithBody<WaitingRow>> wholes = RowWithBody.fetch(chunk, row -> body(jdbc, row));
            moved.addAll(jdbc.atomically(() -> {
                var deleted = changeEach(
                        jdbc, Clause.of(DELETE), wholes, whole -> whole.row().address());
                destination.insertAll(jdbc, deleted, whole -> values.apply(whole.row(), whole.body()));
                deleted.forEach(whole -> inTransaction.accept(whole.row(), whole.body()));
                return deleted.stream().map(RowWithBody::row).toList();
            }));
        }
        return moved;
    }

    /** Applies a change to one of the {@link ListSplitter} of a queue, and returns the rows that were unchanged. */
    public static <T> List<T> changeEach(Jdbc jdbc, Clause change, List<T> rows, Function<T, RowKey> address) {
        Dialect dialect = jdbc.dialect();
        return dialect.changeEach(
                jdbc,
                change,
                rows,
                some -> dialect.unchanged(some.stream().map(address).toList()),
                row -> address.apply(row).deliveryId());
    }
}
