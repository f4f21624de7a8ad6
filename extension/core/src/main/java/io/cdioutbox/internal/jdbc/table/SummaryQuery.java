package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.store.RowStore.Summary;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the summary for a poll. The query returns a queue and a number, in three kinds of row: the database's time has
 * no queue, a queue with waiting events has no number, and a queue on hold has the end of its hold.
 */
public final class SummaryQuery {
    // MySQL skips through an index only if its statistics favour that, and for this table they are mostly wrong. So
    // where the dialect has no query of its own, each queue with waiting events costs one more index lookup.
    private static final Sql FIRST_QUEUE = Sql.indexed("""
            SELECT queue, held_until FROM outbox_queue_hold
            UNION ALL SELECT NULL, {NOW} FROM outbox_schema_version WHERE version = 1
            UNION ALL SELECT MIN(queue), NULL FROM outbox_delivery""");
    private static final Sql NEXT_QUEUE = Sql.indexed("SELECT MIN(queue) FROM outbox_delivery WHERE queue > ?");

    private SummaryQuery() {}

    public static Summary run(Jdbc jdbc) {
        record ResultRow(@Nullable String queue, long number, boolean hasNumber) {}
        Optional<Sql> ofDialect = jdbc.dialect().summaryQuery();
        long time = 0;
        var occupied = new HashSet<String>();
        var heldUntil = new HashMap<String, Long>();
        for (ResultRow result : jdbc.query(
                ofDialect.orElse(FIRST_QUEUE),
                row -> new ResultRow(StoredText.readNullable(row, 1), row.getLong(2), !row.wasNull()))) {
            String queue = result.queue();
            if (!result.hasNumber()) {
                while (queue != null && occupied.add(queue) && ofDialect.isEmpty()) {
                    queue = jdbc.query(NEXT_QUEUE, row -> Optional.ofNullable(StoredText.readNullable(row, 1)), queue)
                            .get(0)
                            .orElse(null);
                }
            } else if (queue == null) {
                time = result.number();
            } else {
                heldUntil.put(queue, result.number());
            }
        }
        return new Summary(time, occupied, heldUntil);
    }
}
