package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Table;
import java.util.List;

/**
 * The four tables that hold events. An insert gives the {@link EventColumns} first, then the table's own columns, and
 * last the two columns of the failure.
 */
public final class EventTables {
    public static final Table DELIVERY = table("outbox_delivery", "lane, due_at, revision, attempts");
    public static final Table DEAD_LETTER = table("outbox_dead_letter", "id, reason, attempts, dead_at");
    public static final Table HISTORY = table("outbox_history", "delivered_at, attempts");
    public static final Table ARCHIVE = table("outbox_archive", "ended_at, reason, attempts");

    /** In the order in which an event passes through them. */
    public static final List<Table> ALL = List.of(DELIVERY, DEAD_LETTER, HISTORY, ARCHIVE);

    private EventTables() {}

    /** An INSERT ... SELECT, up to its FROM. {@code rest} selects the columns that follow the {@link EventColumns}. */
    public static Clause copyInto(Table destination, Clause rest) {
        return new Clause(
                destination.insertInto() + " SELECT " + EventColumns.NAMES + ", " + rest.text(), rest.values());
    }

    private static Table table(String name, String ownColumns) {
        return new Table(name, EventColumns.NAMES + ", " + ownColumns + ", last_exception, last_trace");
    }
}
