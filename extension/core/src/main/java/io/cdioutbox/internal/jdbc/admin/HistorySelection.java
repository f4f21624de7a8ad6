package io.cdioutbox.internal.jdbc.admin;

import static io.cdioutbox.internal.jdbc.sql.Table.Column.bigint;
import static io.cdioutbox.internal.jdbc.sql.Table.Column.integer;
import static io.cdioutbox.internal.jdbc.sql.Table.Column.text;

import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.RowTransfer;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** An operator's selection from the delivered events. */
public final class HistorySelection extends PagedSelection<DeliveredEvent> {
    public static final Table TABLE = Table.ofEvents(
            "outbox_history", bigint("delivered_at"), integer("attempts"), text("last_exception"), text("last_trace"));

    private static final String SELECT = EventColumns.SELECT + ", delivered_at, attempts, last_exception, last_trace";

    private final Clause matching;

    public HistorySelection(Supplier<Jdbc> prepared, Filter filter) {
        super(prepared, TABLE, SELECT, List.of("delivered_at", "delivery_id"));
        FilterSql.refuse(filter, Filter.Condition.STATE, "Delivered events");
        FilterSql.refuse(filter, Filter.Condition.REASON, "Delivered events");
        FilterSql.refuse(filter, Filter.Condition.CAUSE, "Delivered events");
        this.matching = FilterSql.of(filter);
    }

    /** The acknowledgement that keeps what it deletes. */
    public static RowTransfer acknowledgement(long now) {
        return new RowTransfer(
                DeliveryTable.TABLE.name(), TABLE, Clause.of("?, attempts + 1, last_exception, last_trace", now));
    }

    @Override
    public View<DeliveredEvent> view() {
        return new View<>(matching, row -> {
            EventColumns event = EventColumns.read(row);
            Instant deliveredAt = Instant.ofEpochMilli(row.getLong(EventColumns.NEXT));
            int attempts = row.getInt(EventColumns.NEXT + 1);
            Failure failure = EventColumns.readFailure(row, EventColumns.NEXT + 2);
            return new Entry<>(event, attempts, () -> bodyOf(event)
                    .map(body -> new DeliveredEvent(event.toStoredEvent(body), attempts, deliveredAt, failure)));
        });
    }
}
