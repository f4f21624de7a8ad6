package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.store.Store.Summary;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a poll needs. Its statement gives rows of a queue and a number: the database's time, with no queue; a
 * queue that has deliveries, with no number; or a queue that is held, with the end of its hold.
 */
public final class SummaryQuery {
    // MySQL skips through an index only if its statistics say so, and those of a queue's table are mostly wrong. So
    // without a dialect's own statement, each queue that has deliveries costs one more look into the index.
    private static final Sql FIRST_QUEUE = Sql.indexed("""
            SELECT queue, held_until FROM outbox_queue_hold
            UNION ALL SELECT NULL, {NOW} FROM outbox_schema_version WHERE version = 1
            UNION ALL SELECT MIN(queue), NULL FROM outbox_delivery""");
    private static final Sql NEXT_QUEUE = Sql.indexed("SELECT MIN(queue) FROM outbox_delivery WHERE queue > ?");

    private SummaryQuery() {}

    public static Summary take(Jdbc jdbc) {
        record Finding(@Nullable String queue, long number, boolean hasNumber) {}
        Optional<Sql> whole = jdbc.dialect().wholeSurvey();
        long time = 0;
        var occupied = new HashSet<String>();
        var heldUntil = new HashMap<String, Long>();
        for (Finding finding : jdbc.query(
                whole.orElse(FIRST_QUEUE),
                row -> new Finding(StoredText.readNullable(row, 1), row.getLong(2), !row.wasNull()))) {
            String queue = finding.queue();
            if (!finding.hasNumber()) {
                while (queue != null && occupied.add(queue) && whole.isEmpty()) {
                    queue = jdbc.query(NEXT_QUEUE, row -> Optional.ofNullable(StoredText.readNullable(row, 1)), queue)
                            .get(0)
                            .orElse(null);
                }
            } else if (queue == null) {
                time = finding.number();
            } else {
                heldUntil.put(queue, finding.number());
            }
        }
        return new Summary(time, occupied, heldUntil);
    }
}
