package io.cdioutbox.internal.jdbc.admin;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.QueueHoldTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The names that stored events have. Each call scans the tables, in one statement, so that no row that moves is missed. */
public final class StoredNames {
    private static final List<Table> UNDELIVERED = List.of(EventTables.DELIVERY, EventTables.DEAD_LETTER);

    private final Jdbc jdbc;

    public StoredNames(Jdbc jdbc) {
        this.jdbc = jdbc;
    }

    /** Reads the history and the archive, which may be far larger, only if no other event has the {@code wanted} name. */
    public Set<String> handlers(String wanted) {
        return including("handler", wanted);
    }

    /** As {@link #handlers}, with the queues that are paused or held. */
    public Set<String> queues(String wanted) {
        Set<String> queues = including("queue", wanted);
        queues.addAll(QueueHoldTable.current(jdbc, 0).keySet());
        return queues;
    }

    public Set<String> types() {
        return distinct("event_type", EventTables.ALL);
    }

    private Set<String> including(String column, String wanted) {
        Set<String> names = distinct(column, UNDELIVERED);
        return names.contains(wanted) ? names : distinct(column, EventTables.ALL);
    }

    private Set<String> distinct(String column, List<Table> tables) {
        String sql = tables.stream()
                .map(table -> "SELECT DISTINCT " + column + " FROM " + table.name() + " WHERE 1 = 1")
                .collect(joining(" UNION ALL "));
        return new HashSet<>(jdbc.query(Sql.scanning(sql), row -> StoredText.read(row, 1)));
    }
}
