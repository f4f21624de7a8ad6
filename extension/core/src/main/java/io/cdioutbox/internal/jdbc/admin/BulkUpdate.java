package io.cdioutbox.internal.jdbc.admin;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.store.Lanes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * One run of an operator's change over all deliveries that match, while the relay moves them and new ones arrive. It
 * goes by a {@link PageCursor}, so that it meets each row once, wherever the row is by then. It begins with the newest: a
 * blocked lane must not move on while rows behind its head have yet to be set aside. One thread uses it, once.
 */
public final class BulkUpdate {
    /** The addresses in memory. Each such part costs a scan of the table. */
    public static final int PART = 50_000;

    /** How often a row that keeps changing under our hands is looked up again. */
    private static final int MAX_LOOKUPS = 20;

    private static final Sql NEWEST = Sql.scanning("SELECT MAX(id), MAX(fired_at) FROM outbox_delivery");
    private static final String SELECT = "SELECT queue, lane, id, revision, fired_at, delivery_id";

    private final Jdbc jdbc;
    private final Clause matching;
    private final Function<List<RowKey>, List<RowKey>> change;
    private long count;

    /** {@code change} takes one of the {@link ListSplitter} of a queue, and returns the rows that still had their revisions. */
    public BulkUpdate(Jdbc jdbc, Clause matching, Function<List<RowKey>, List<RowKey>> change) {
        this.jdbc = jdbc;
        this.matching = matching;
        this.change = change;
    }

    /** Returns the number of rows changed, and throws if it had to leave any. */
    public long run() {
        // A row with a higher id is new, unless it has a revision: then it may have been parked when we began.
        Clause present = jdbc.query(
                        NEWEST,
                        row -> Clause.of("(id <= ? OR revision > 0) AND fired_at <= ?", row.getLong(1), row.getLong(2)))
                .get(0)
                .and(matching);
        List<Found> part = find(present);
        long left = pursue(part);
        while (part.size() == PART) {
            part = find(present.and(part.get(PART - 1).place().following()));
            left += pursue(part);
        }
        if (left > 0) {
            throw new IllegalStateException("Of the events that match, " + count + " were changed, and " + left
                    + " moved on each of " + MAX_LOOKUPS + " tries. Call again in a new transaction, or pause their"
                    + " queue first.");
        }
        return count;
    }

    /** Changes the rows wherever they go, and tells how many of them got away and still match. */
    private int pursue(List<Found> rows) {
        List<Found> left = rows;
        for (int i = 0; i < MAX_LOOKUPS && !left.isEmpty(); i++) {
            left = findAgain(apply(left));
        }
        return left.size();
    }

    private List<Found> find(Clause where) {
        Sql sql = Sql.scanning(SELECT + " FROM outbox_delivery WHERE " + where.text()
                + PageCursor.orderBy(Page.Sort.NEWEST) + " {LIMIT}");
        return jdbc.query(sql, BulkUpdate::read, where.values(), PART);
    }

    private static Found read(ResultSet row) throws SQLException {
        String queue = StoredText.read(row, 1).intern();
        String deliveryId = StoredText.read(row, 6);
        return new Found(
                new RowKey(queue, row.getLong(2), row.getLong(3), deliveryId, row.getInt(4)),
                new PageCursor(Page.Sort.NEWEST, 0, row.getLong(5), deliveryId));
    }

    private List<Found> findAgain(List<Found> missed) {
        var found = new ArrayList<Found>();
        for (List<Found> chunk : ListSplitter.of(missed)) {
            List<String> ids =
                    chunk.stream().map(row -> row.place().deliveryId()).toList();
            Clause wanted = Clause.in("delivery_id", ids).and(matching);
            found.addAll(jdbc.readsSnapshot() ? findPastSnapshot(wanted) : find(wanted));
        }
        return found;
    }

    /**
     * Looks only at the ids that the snapshot shows, since a locking scan would stop every producer. A parked row may
     * live on under a new id, so one that is gone stays in the result, and the caller is told that it got away.
     */
    private List<Found> findPastSnapshot(Clause wanted) {
        List<Found> seen = find(wanted);
        if (seen.isEmpty()) {
            return seen;
        }
        Clause where = Clause.in(
                        "id", seen.stream().map(row -> row.address().id()).toList())
                .and(wanted);
        var found = new HashMap<Long, Found>();
        seen.stream()
                .filter(row -> row.address().lane() < Lanes.UNORDERED)
                .forEach(row -> found.put(row.address().id(), row));
        jdbc.query(DeliveryTable.pastSnapshot(SELECT, where), BulkUpdate::read, where.values())
                .forEach(row -> found.put(row.address().id(), row));
        return List.copyOf(found.values());
    }

    /** Returns the rows that had changed or gone. */
    private List<Found> apply(List<Found> rows) {
        var missed = new ArrayList<Found>();
        var queues = rows.stream()
                .sorted(comparingLong(row -> -row.address().id()))
                .collect(groupingBy(row -> row.address().queue()));
        for (List<Found> ofQueue : queues.values()) {
            for (List<Found> chunk : ListSplitter.of(ofQueue)) {
                Set<RowKey> done = Set.copyOf(
                        change.apply(chunk.stream().map(Found::address).toList()));
                chunk.stream().filter(row -> !done.contains(row.address())).forEach(missed::add);
                count += done.size();
            }
        }
        return missed;
    }

    private record Found(RowKey address, PageCursor place) {}
}
