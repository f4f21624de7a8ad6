package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.store.Reservation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table of the latest {@link Reservation} of each queue that has a rate. */
public final class RateTable {
    private static final Sql READ = Sql.plain("SELECT node, reserved_until FROM outbox_rate WHERE queue = ?");
    private static final Sql INSERT =
            Sql.locking("INSERT INTO outbox_rate (queue, node, reserved_until) VALUES (?, ?, ?) {IF_ABSENT}");
    private static final Sql REPLACE = Sql.locking("""
            UPDATE outbox_rate {BY_KEY} SET node = ?, reserved_until = ?
            WHERE queue = ? AND node = ? AND reserved_until = ?""");

    private RateTable() {}

    public static Optional<Reservation> read(Jdbc jdbc, String queue) {
        return jdbc.first(READ, row -> new Reservation(StoredText.read(row, 1), row.getLong(2)), queue);
    }

    public static boolean replace(Jdbc jdbc, String queue, @Nullable Reservation expected, Reservation next) {
        return expected == null
                ? jdbc.insertIfAbsent(INSERT, queue, next.node(), next.until())
                : jdbc.update(REPLACE, next.node(), next.until(), queue, expected.node(), expected.until()) > 0;
    }
}
