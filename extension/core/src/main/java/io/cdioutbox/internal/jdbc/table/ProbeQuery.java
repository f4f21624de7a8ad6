package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the rows that a braked queue tries next: the heads of lanes, and unordered rows, that may run now. No index
 * sorts the lanes by age, so each search reads all ordered rows of the queue.
 */
public final class ProbeQuery {
    /** The shards are checked afterwards, so the search finds enough rows for a node that owns few of them. */
    private static final int CANDIDATES = 2 * Shards.COUNT;

    private static final String FROM = " FROM outbox_delivery {BY_LANE} WHERE queue = ? AND ";
    private static final String UNORDERED = FROM + "lane = " + Lanes.UNORDERED;
    private static final String LANES = FROM + "lane >= 0 GROUP BY lane HAVING MAX(due_at) <= ?";
    /** Since when a lane's head could have run. Only a head has a backoff. */
    private static final String WAITING_SINCE =
            "CASE WHEN MAX(due_at) > MIN(fired_at) THEN MAX(due_at) ELSE MIN(fired_at) END";

    // A retry of an unordered row gets a new id, so the attempts tell which rows are really new.
    public static final ProbeQuery NEWEST = new ProbeQuery(
            "SELECT lane, id, -id" + UNORDERED + " AND attempts = 0 ORDER BY id DESC {LIMIT}",
            "SELECT lane, MIN(id), -MIN(id)" + LANES + " AND MAX(attempts) = 0 ORDER BY 3 {LIMIT}");
    public static final ProbeQuery OLDEST = new ProbeQuery(
            "SELECT lane, id, CASE WHEN due_at > fired_at THEN due_at ELSE fired_at END" + UNORDERED
                    + DeliveryTable.FIRST_ROWS,
            "SELECT lane, MIN(id), " + WAITING_SINCE + LANES + " ORDER BY 3, 2 {LIMIT}");

    /** The candidate with the lowest rank comes first. */
    private record Candidate(long lane, long id, long rank) {}

    private final Sql unordered;
    private final Sql ordered;

    private ProbeQuery(String unordered, String ordered) {
        this.unordered = Sql.scanning(unordered);
        this.ordered = Sql.scanning(ordered);
    }

    public List<Row> run(Jdbc jdbc, String queue, Shards shards, long now, int limit) {
        List<Candidate> chosen = Stream.concat(
                        candidates(jdbc, unordered, queue, CANDIDATES),
                        candidates(jdbc, ordered, queue, now, CANDIDATES))
                .filter(candidate -> shards.has(Shards.of(candidate.lane(), candidate.id())))
                .sorted(Comparator.comparingLong(Candidate::rank))
                .limit(limit)
                .toList();
        if (chosen.isEmpty()) {
            return List.of();
        }
        List<Long> ids = chosen.stream().map(Candidate::id).toList();
        Clause wanted = Clause.in(
                        "lane", chosen.stream().map(Candidate::lane).distinct().toList())
                .and(Clause.in("id", ids));
        Sql read = Sql.indexed(DeliveryTable.SELECT + FROM + wanted.text());
        return jdbc.query(read, DeliveryTable::readRow, queue, wanted.values()).stream()
                .sorted(Comparator.comparingInt(row -> ids.indexOf(row.id())))
                .toList();
    }

    private static Stream<Candidate> candidates(Jdbc jdbc, Sql sql, Object... values) {
        return jdbc.query(sql, row -> new Candidate(row.getLong(1), row.getLong(2), row.getLong(3)), values).stream();
    }
}
