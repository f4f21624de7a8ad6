package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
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
import io.cdioutbox.internal.store.name.LockedNames;
import io.cdioutbox.internal.store.name.NameMark;
import io.cdioutbox.internal.store.name.Names;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of waiting events: how its rows are written and read, and how they are moved. */
public final class DeliveryTable {

    /** The start of a query whose rows {@link #readRow} understands. */
    public static final String SELECT =
            EventColumns.SELECT + ", id, revision, attempts, due_at, last_exception, started_by";

    public static final String DELETE = "DELETE {TARGET} FROM outbox_delivery {BY_KEY}";

    public static final String FIRST_ROWS = " ORDER BY {LANE_ORDER} {LIMIT}";

    private static final Sql BODY = Sql.indexed(EventColumns.SELECT_BODY + " FROM outbox_delivery WHERE {ROW}");

    private DeliveryTable() {}

    public static List<@Nullable Object> values(NewRow row) {
        return EventColumns.values(row.envelope(), row.body(), null, row.lane(), row.notBefore(), 0, 0);
    }

    /** The values with which a parked row joins the end of its lane. */
    private static List<@Nullable Object> promoted(RowWithBody<WaitingRow> loaded) {
        WaitingRow row = loaded.row();
        Envelope envelope = row.event().envelope();
        int revision = row.key().revision() + 1;
        return EventColumns.values(
                envelope, loaded.body(), row.failure(), envelope.homeLane(), row.dueAt(), revision, row.attempts());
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

    /**
     * A query for the latest rows, for use when {@link Jdbc#readsFromSnapshot}. It locks what it reads, so select by
     * id.
     */
    public static Sql selectLatest(String select, Clause where) {
        return Sql.locking(select + " FROM outbox_delivery {BY_KEY} WHERE " + where.text() + " FOR UPDATE");
    }

    public static Optional<Body> body(Jdbc jdbc, RowKey key) {
        return jdbc.first(BODY, EventColumns::readBody, jdbc.dialect().key(key));
    }

    public static Optional<Body> body(Jdbc jdbc, WaitingRow row) {
        return row.event().bodyOr(() -> body(jdbc, row.key()));
    }

    /** Moves those rows of a chunk that are unchanged to another table, and returns them. The caller has a transaction. */
    public static List<RowWithBody<WaitingRow>> move(
            Jdbc jdbc,
            List<RowWithBody<WaitingRow>> rows,
            Table destination,
            BiFunction<WaitingRow, Body, List<?>> values) {
        var deleted = delete(jdbc, rows, RowWithBody::row);
        jdbc.insertAll(destination, deleted, loaded -> values.apply(loaded.row(), loaded.body()));
        return deleted;
    }

    /** Deletes those rows of a chunk, all from one queue, that are unchanged, and returns them. The caller has a transaction. */
    public static List<WaitingRow> delete(Jdbc jdbc, List<WaitingRow> rows) {
        return delete(jdbc, rows, row -> row);
    }

    private static <T> List<T> delete(Jdbc jdbc, List<T> rows, Function<T, WaitingRow> row) {
        return withNames(jdbc, rows.stream().map(row), names -> {
            List<T> deleted = changeEach(jdbc, Clause.of(DELETE), rows, row.andThen(WaitingRow::key));
            deleted.stream().map(row).forEach(gone -> names.removed(gone.event().envelope()));
            return deleted;
        });
    }

    /** Moves those parked rows that are unchanged to the ends of their lanes, and returns them. The caller has a transaction. */
    public static List<RowWithBody<WaitingRow>> promote(Jdbc jdbc, List<RowWithBody<WaitingRow>> rows) {
        return withNames(jdbc, rows.stream().map(RowWithBody::row), names -> {
            var deleted = changeEach(
                    jdbc, Clause.of(DELETE), rows, loaded -> loaded.row().key());
            for (var run : ListSplitter.runs(
                    deleted, loaded -> NameMark.isOn(loaded.row().event().envelope()))) {
                if (NameMark.isOn(run.get(0).row().event().envelope())) {
                    run.forEach(loaded -> promoteNamed(jdbc, loaded, names));
                } else {
                    jdbc.insertAll(EventTables.DELIVERY, run, DeliveryTable::promoted);
                }
            }
            return deleted;
        });
    }

    /** It is inserted alone, since its name needs the new id. */
    private static void promoteNamed(Jdbc jdbc, RowWithBody<WaitingRow> loaded, LockedNames names) {
        WaitingRow row = loaded.row();
        Envelope envelope = row.event().envelope();
        long id = jdbc.insert(EventTables.DELIVERY.insert(1), promoted(loaded));
        names.moved(envelope, row.key().id(), row.dueAt(), envelope.homeLane(), id);
    }

    private static <T> T withNames(Jdbc jdbc, Stream<WaitingRow> rows, Function<LockedNames, T> work) {
        return new Names(new NameTable(jdbc, Sql.Access.LOCKING))
                .ofRows(rows.map(row -> row.event().envelope()), work);
    }

    /**
     * Applies a change to those rows of a chunk, all from one queue, that still have their revisions, and returns them.
     */
    public static <T> List<T> changeEach(Jdbc jdbc, Clause change, List<T> rows, Function<T, RowKey> key) {
        Function<List<T>, Clause> where =
                some -> jdbc.dialect().unchanged(some.stream().map(key).toList());
        return jdbc.dialect().changeEach(jdbc, change, rows, where, key.andThen(RowKey::deliveryId));
    }
}
