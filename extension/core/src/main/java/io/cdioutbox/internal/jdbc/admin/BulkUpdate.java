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
 * Applies an operator's change to all waiting events that match, while the relay moves them and new ones arrive. It
 * pages with a {@link PageCursor}, so it finds each row once, wherever the row is by then. It starts with the newest,
 * because a blocked lane must not resume while rows behind its first one have yet to be set aside. One thread uses it,
 * once.
 */
final class BulkUpdate {
    /** How many row keys are held in memory at once. Each such part costs a scan of the table. */
    static final int PART = 50_000;

    /** How often a row that keeps changing is looked up again. */
    private static final int MAX_LOOKUPS = 20;

    private static final Sql NEWEST = Sql.scanning("SELECT MAX(id), MAX(fired_at) FROM outbox_delivery");
    private static final String SELECT = "SELECT queue, lane, id, revision, fired_at, delivery_id";

    private final Jdbc jdbc;
    private final Clause matching;
    private final Function<List<RowKey>, List<RowKey>> change;
    private long count;

    /** {@code change} takes a chunk of rows from one queue, and returns those that still had their revisions. */
    BulkUpdate(Jdbc jdbc, Clause matching, Function<List<RowKey>, List<RowKey>> change) {
        this.jdbc = jdbc;
        this.matching = matching;
        this.change = change;
    }

    /** Returns the number of rows changed, and throws if it had to leave any. */
    long run() {
        // A row with a higher id is new, unless it has a revision: then it may have been parked when this run began.
        String existing = "(id <= ? OR revision > 0) AND fired_at <= ?";
        Clause present = jdbc.query(NEWEST, row -> Clause.of(existing, row.getLong(1), row.getLong(2)))
                .get(0)
                .and(matching);
        List<Found> part = find(present);
        long left = applyWithRetries(part);
        while (part.size() == PART) {
            Found last = part.get(PART - 1);
            var cursor = new PageCursor(
                    Page.Sort.NEWEST, 0, last.firedAt(), last.key().deliveryId());
            part = find(present.and(cursor.following()));
            left += applyWithRetries(part);
        }
        if (left > 0) {
            throw new IllegalStateException("Of the events that match, " + count + " were changed, and " + left
                    + " moved on each of " + MAX_LOOKUPS + " tries. Call again in a new transaction, or pause their"
                    + " queue first.");
        }
        return count;
    }

    /** Changes the rows, looking up again those that moved. Returns how many still match and could not be changed. */
    private int applyWithRetries(List<Found> rows) {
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
        return new Found(new RowKey(queue, row.getLong(2), row.getLong(3), deliveryId, row.getInt(4)), row.getLong(5));
    }

    private List<Found> findAgain(List<Found> missed) {
        var found = new ArrayList<Found>();
        for (List<Found> chunk : ListSplitter.split(missed)) {
            List<String> ids = chunk.stream().map(row -> row.key().deliveryId()).toList();
            Clause wanted = Clause.in("delivery_id", ids).and(matching);
            found.addAll(jdbc.readsFromSnapshot() ? findLatest(wanted) : find(wanted));
        }
        return found;
    }

    /**
     * Reads the latest state of only those ids that the snapshot shows, since a locking scan would block every
     * producer. A parked row that is gone may exist under a new id. So it stays in the result, and is reported as not
     * changed.
     */
    private List<Found> findLatest(Clause wanted) {
        List<Found> seen = find(wanted);
        if (seen.isEmpty()) {
            return seen;
        }
        Clause where = Clause.in("id", seen.stream().map(Found::id).toList()).and(wanted);
        var found = new HashMap<Long, Found>();
        seen.stream().filter(row -> row.key().lane() < Lanes.UNORDERED).forEach(row -> found.put(row.id(), row));
        jdbc.query(DeliveryTable.selectLatest(SELECT, where), BulkUpdate::read, where.values())
                .forEach(row -> found.put(row.id(), row));
        return List.copyOf(found.values());
    }

    /** Returns the rows that had changed or gone. */
    private List<Found> apply(List<Found> rows) {
        var missed = new ArrayList<Found>();
        var queues = rows.stream().sorted(comparingLong(row -> -row.id())).collect(groupingBy(row -> row.key()
                .queue()));
        for (List<Found> ofQueue : queues.values()) {
            for (List<Found> chunk : ListSplitter.split(ofQueue)) {
                Set<RowKey> done =
                        Set.copyOf(change.apply(chunk.stream().map(Found::key).toList()));
                chunk.stream().filter(row -> !done.contains(row.key())).forEach(missed::add);
                count += done.size();
            }
        }
        return missed;
    }

    private record Found(RowKey key, long firedAt) {

        long id() {
            return key.id();
        }
    }
}
