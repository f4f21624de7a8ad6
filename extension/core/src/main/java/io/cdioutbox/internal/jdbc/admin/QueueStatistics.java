package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.Statistics;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.table.QueueHoldTable;
import io.cdioutbox.internal.store.RowStore.Summary;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds up the statistics of one queue. An orphan counts as neither retrying nor delayed. */
public final class QueueStatistics {
    // Only the first event of a lane can have failed attempts. The age of a delayed event counts from its due time.
    private static final Sql WAITING = Sql.scanning("""
            SELECT queue, handler, COUNT(*),
                COUNT(CASE WHEN attempts > 0 THEN 1 END),
                COUNT(CASE WHEN due_at > ? AND attempts = 0 THEN 1 END),
                COUNT(CASE WHEN attempts > 0 AND lane >= 0 THEN 1 END),
                MIN(CASE WHEN due_at > fired_at AND attempts = 0 THEN due_at ELSE fired_at END),
                COUNT(CASE WHEN attempts >= 5 AND lane < 0 THEN 1 END)
            FROM outbox_delivery GROUP BY queue, handler""");
    private static final Sql DEAD = Sql.scanning("SELECT queue, COUNT(*) FROM outbox_dead_letter GROUP BY queue");

    private long waiting;
    private long retrying;
    private long failing;
    private long delayed;
    private long orphaned;
    private long blockedLanes;
    private long dead;
    private long holdEnd;
    private long oldest = Long.MAX_VALUE;

    private QueueStatistics() {}

    public static List<Statistics.Queue> read(
            Jdbc jdbc, long now, Set<String> declaredQueues, Set<String> liveHandlers) {
        Map<String, QueueStatistics> queues = new TreeMap<>();
        declaredQueues.forEach(queue -> of(queues, queue));
        QueueHoldTable.current(jdbc, now).forEach((queue, end) -> of(queues, queue).holdEnd = end);
        jdbc.query(WAITING, row -> of(queues, StoredText.read(row, 1)).addWaiting(row, liveHandlers), now);
        jdbc.query(DEAD, row -> of(queues, StoredText.read(row, 1)).addDead(row));
        return queues.entrySet().stream()
                .map(queue -> queue.getValue().toStatistics(queue.getKey(), now))
                .toList();
    }

    private static QueueStatistics of(Map<String, QueueStatistics> queues, String name) {
        return queues.computeIfAbsent(name, unused -> new QueueStatistics());
    }

    private QueueStatistics addWaiting(ResultSet row, Set<String> liveHandlers) throws SQLException {
        waiting += row.getLong(3);
        if (liveHandlers.contains(StoredText.read(row, 2))) {
            retrying += row.getLong(4);
            failing += row.getLong(8);
            delayed += row.getLong(5);
        } else {
            orphaned += row.getLong(3);
        }
        blockedLanes += row.getLong(6);
        oldest = Math.min(oldest, row.getLong(7));
        return this;
    }

    private QueueStatistics addDead(ResultSet row) throws SQLException {
        dead += row.getLong(2);
        return this;
    }

    private Statistics.Queue toStatistics(String name, long now) {
        Duration age = Duration.ofMillis(oldest < now ? now - oldest : 0);
        boolean paused = holdEnd == Summary.PAUSED;
        Instant heldUntil = paused || holdEnd == 0 ? null : Instant.ofEpochMilli(holdEnd);
        return new Statistics.Queue(
                name, waiting, retrying, delayed, orphaned, blockedLanes, dead, age, paused, heldUntil, failing);
    }
}
