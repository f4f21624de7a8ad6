package io.cdioutbox.internal.jdbc.table;

import static java.util.stream.Collectors.toMap;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import java.util.Map;

/** The table of the queues that are on hold. A pause is a hold that never ends. */
public final class QueueHoldTable {
    private static final Sql EXTEND = Sql.locking("""
            UPDATE outbox_queue_hold {BY_KEY} SET held_until = CASE WHEN held_until < ? THEN ? ELSE held_until END
            WHERE queue = ?""");
    private static final Sql INSERT =
            Sql.locking("INSERT INTO outbox_queue_hold (queue, held_until) VALUES (?, ?) {IF_ABSENT}");
    private static final Sql DELETE = Sql.locking("DELETE {TARGET} FROM outbox_queue_hold {BY_KEY} WHERE queue = ?");
    private static final Sql CURRENT =
            Sql.plain("SELECT queue, held_until FROM outbox_queue_hold WHERE held_until > ?");

    private QueueHoldTable() {}

    public static void hold(Jdbc jdbc, String queue, long until) {
        if (jdbc.update(EXTEND, until, until, queue) == 0 && !jdbc.insertIfAbsent(INSERT, queue, until)) {
            jdbc.update(EXTEND, until, until, queue);
        }
    }

    public static void release(Jdbc jdbc, String queue) {
        jdbc.update(DELETE, queue);
    }

    /** The end of each hold that is not over, by queue. */
    public static Map<String, Long> current(Jdbc jdbc, long now) {
        return jdbc.query(CURRENT, row -> Map.entry(StoredText.read(row, 1), row.getLong(2)), now).stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
