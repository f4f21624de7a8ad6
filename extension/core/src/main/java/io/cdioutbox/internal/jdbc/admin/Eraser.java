package io.cdioutbox.internal.jdbc.admin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.Erasure;
import io.cdioutbox.Filter;
import io.cdioutbox.Filter.Condition;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EndedRow;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.store.Envelope;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Deletes what matches from all four tables of events. One thread uses it, once.
 *
 * <p>A row may move to a table, or to a place in it, that a pass has already left. So after each pass one statement looks
 * at all tables. It reads from one snapshot, in which a row that moves is in exactly one place. The erasure is complete
 * only when that statement finds nothing. If the caller's transaction has a snapshot of its own, a row that has moved
 * stays visible and cannot be deleted. Then either the database or this class throws.
 */
public final class Eraser {
    /** How many rows are held in memory at once. */
    private static final int PAGE = 512;

    private static final int MAX_PASSES = 20;

    /**
     * After this many passes, events that are fired later are left alone, or a busy queue could never be erased. Until
     * then they count, since a handler may have fired them for an event that matched.
     */
    private static final int PASSES_WITH_NEW_EVENTS = 3;

    private static final String WAITING = EventColumns.withoutPayload(EventColumns.SELECT) + ", lane, id, revision";
    private static final Map<Table, String> ENDED_AT = Map.of(
            EventTables.DEAD_LETTER, "dead_at", EventTables.HISTORY, "delivered_at", EventTables.ARCHIVE, "ended_at");

    private final Jdbc jdbc;
    private final Clause matching;
    private final Consumer<String> deletedWaiting;
    private final Runnable changed;
    private final Map<Table, Long> counts = new HashMap<>();

    /**
     * @param deletedWaiting gets the delivery id of each waiting row that is deleted
     * @param changed is called once if rows were deleted, even if the erasure then fails
     */
    public Eraser(Jdbc jdbc, Criteria criteria, Consumer<String> deletedWaiting, Runnable changed) {
        check(criteria.filter());
        this.jdbc = jdbc;
        this.matching = FilterSql.toErase(criteria, jdbc.dialect());
        this.deletedWaiting = deletedWaiting;
        this.changed = changed;
    }

    private static void check(Filter filter) {
        if (filter.conditions().isEmpty()) {
            throw new IllegalArgumentException(
                    "erase needs a filter with a condition, such as Filter.all().payloadContaining(customerId).");
        }
        filter.conditions().forEach((condition, value) -> {
            String name = condition.name().toLowerCase(Locale.ROOT).replace('_', ' ');
            if (EnumSet.of(Condition.STATE, Condition.REASON, Condition.CAUSE).contains(condition)) {
                throw new IllegalArgumentException(
                        "erase takes no " + name + ", since an event loses that when it moves."
                                + " Leave it out of the filter, or use setAside and discard.");
            }
            Collection<?> texts = value instanceof Map<?, ?> headers
                    ? headers.values()
                    : value instanceof Set<?> several ? several : List.of(value);
            if (texts.stream().anyMatch(text -> text instanceof String given && given.isBlank())) {
                throw new IllegalArgumentException(
                        "erase takes no blank text, which could select other people's events." + " Check the filter's "
                                + name + ".");
            }
        });
    }

    public Erasure run(List<String> beyondReach) {
        try {
            deleteUntilNoneIsLeft();
        } finally {
            if (count(EventTables.DELIVERY) + count(EventTables.DEAD_LETTER) > 0) {
                changed.run();
            }
        }
        return new Erasure(
                count(EventTables.DELIVERY),
                count(EventTables.DEAD_LETTER),
                count(EventTables.HISTORY),
                count(EventTables.ARCHIVE),
                List.copyOf(beyondReach));
    }

    private void deleteUntilNoneIsLeft() {
        Clause where = matching;
        Set<Table> left = Set.copyOf(EventTables.ALL);
        for (int pass = 1; !left.isEmpty(); pass++) {
            if (pass > MAX_PASSES) {
                throw new IllegalStateException("The erasure is incomplete: some events that match were delivered or"
                        + " moved before they could be deleted. Call erase again, in a new transaction or outside any."
                        + " If that keeps failing, pause their queue first.");
            }
            for (Table table : EventTables.ALL) {
                if (left.contains(table)) {
                    deleteFrom(table, where);
                }
            }
            Map<Table, Long> newest = newestLeft(where);
            left = newest.keySet();
            if (pass == PASSES_WITH_NEW_EVENTS && !left.isEmpty()) {
                where = Clause.of("fired_at <= ?", Collections.max(newest.values()))
                        .and(matching);
            }
        }
    }

    /** The tables that have a match, each with the time at which its newest one was fired. */
    private Map<Table, Long> newestLeft(Clause where) {
        List<Table> tables = EventTables.ALL;
        String sql = tables.stream()
                .map(table -> "SELECT %s, COUNT(*), MAX(fired_at + 0) FROM %s WHERE %s"
                        .formatted(tables.indexOf(table), table.name(), where.text()))
                .collect(joining(" UNION ALL "));
        var newest = new HashMap<Table, Long>();
        jdbc.query(
                Sql.scanning(sql),
                row -> row.getLong(2) > 0 && newest.put(tables.get(row.getInt(1)), row.getLong(3)) == null,
                Collections.nCopies(tables.size(), where.values()));
        return newest;
    }

    private void deleteFrom(Table table, Clause where) {
        String time = ENDED_AT.get(table);
        if (time == null) {
            inPages(table, WAITING, jdbc.dialect().deliveryKey(), where, Eraser::readWaiting, this::deleteWaiting);
        } else {
            inPages(
                    table,
                    "SELECT " + time + ", delivery_id",
                    List.of(time),
                    where,
                    row -> new EndedRow(row.getLong(1), StoredText.read(row, 2)),
                    rows -> ListSplitter.sumOverChunks(rows, chunk -> deleteEnded(table, time, chunk)));
        }
    }

    /**
     * Walks an index from its end, so a blocked lane does not resume while rows behind its first one have yet to be
     * deleted. The columns need not be unique: each page starts at the last one's position, whose rows are gone by then.
     */
    private <T> void inPages(
            Table table,
            String select,
            List<String> index,
            Clause where,
            SqlRunner.RowReader<T> reader,
            ToIntFunction<List<T>> delete) {
        String order = index.stream().map(column -> column + " DESC").collect(joining(", "));
        String upTo = "(" + String.join(", ", index) + ") <= (?" + ", ?".repeat(index.size() - 1) + ")";
        for (Clause rest = where; ; ) {
            Sql sql = Sql.indexed(
                    "%s FROM %s WHERE %s ORDER BY %s {LIMIT}".formatted(select, table.name(), rest.text(), order));
            var position = new Object[index.size()];
            List<T> page = jdbc.query(
                    sql,
                    row -> {
                        for (int i = 0; i < position.length; i++) {
                            String column = index.get(i);
                            position[i] = column.equals("queue")
                                    ? StoredText.read(row, row.findColumn(column))
                                    : (Object) row.getLong(column);
                        }
                        return reader.read(row);
                    },
                    rest.values(),
                    PAGE);
            if (delete.applyAsInt(page) == 0 || page.size() < PAGE) {
                return;
            }
            rest = Clause.of(upTo, position).and(where);
        }
    }

    /** Reads only what a delete needs. */
    private static WaitingRow readWaiting(ResultSet row) throws SQLException {
        EventColumns event = EventColumns.read(row);
        Envelope envelope = event.envelope();
        int at = EventColumns.NEXT;
        var key = new RowKey(
                envelope.queue(), row.getLong(at), row.getLong(at + 1), envelope.deliveryId(), row.getInt(at + 2));
        return new WaitingRow(event, key, 0, 0, null);
    }

    private int deleteWaiting(List<WaitingRow> rows) {
        int deleted = 0;
        for (List<WaitingRow> ofQueue :
                rows.stream().collect(groupingBy(row -> row.key().queue())).values()) {
            for (List<WaitingRow> chunk : ListSplitter.split(ofQueue)) {
                deleted += counted(EventTables.DELIVERY, () -> deleteChunk(chunk));
            }
        }
        return deleted;
    }

    /** A snapshot has the old revision of a row that has failed since, which is no reason to give up. */
    private int deleteChunk(List<WaitingRow> rows) {
        int deleted = deleteUnchanged(rows);
        if (deleted == rows.size() || !jdbc.readsFromSnapshot()) {
            return deleted;
        }
        List<RowKey> keys = rows.stream().map(WaitingRow::key).toList();
        Clause where = Clause.in("id", keys.stream().map(RowKey::id).toList())
                .and(Clause.in(
                        "delivery_id", keys.stream().map(RowKey::deliveryId).toList()));
        List<WaitingRow> latest =
                jdbc.query(DeliveryTable.selectLatest(WAITING, where), Eraser::readWaiting, where.values());
        return deleted + deleteUnchanged(latest);
    }

    private int deleteUnchanged(List<WaitingRow> rows) {
        List<WaitingRow> deleted = DeliveryTable.delete(jdbc, rows);
        deleted.forEach(row -> deletedWaiting.accept(row.key().deliveryId()));
        return deleted.size();
    }

    private int deleteEnded(Table table, String time, List<EndedRow> rows) {
        Clause where = EndedRow.same(time, rows);
        Sql sql = Sql.locking("DELETE {TARGET} FROM " + table.name() + " {BY_KEY} WHERE " + where.text());
        return counted(table, () -> jdbc.update(sql, where.values()));
    }

    private int counted(Table table, Supplier<Integer> delete) {
        int deleted = jdbc.atomically(delete);
        counts.merge(table, (long) deleted, Long::sum);
        return deleted;
    }

    private long count(Table table) {
        return counts.getOrDefault(table, 0L);
    }
}
