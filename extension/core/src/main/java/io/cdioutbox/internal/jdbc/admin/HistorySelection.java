package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Filter.Condition;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.WholeTraces;
import java.time.Instant;
import java.util.List;

/** An operator's selection from the delivered events. */
public final class HistorySelection extends PagedSelection<DeliveredEvent> {

    private static final String SELECT = EventColumns.SELECT + ", delivered_at, attempts, last_exception, last_trace";

    private final Clause matching;

    public HistorySelection(Jdbc jdbc, Filter filter) {
        super(jdbc, EventTables.HISTORY, SELECT, List.of("delivered_at", "delivery_id"));
        FilterSql.refuse(filter, "Delivered events", Condition.STATE, Condition.REASON, Condition.CAUSE);
        this.matching = FilterSql.of(filter);
    }

    @Override
    View<DeliveredEvent> view() {
        var traces = new WholeTraces(jdbc);
        return new View<>(matching, row -> {
            EventColumns event = EventColumns.read(row);
            Instant deliveredAt = Instant.ofEpochMilli(row.getLong(EventColumns.NEXT));
            int attempts = row.getInt(EventColumns.NEXT + 1);
            Failure failure = EventColumns.readFailure(row, EventColumns.NEXT + 2);
            return entry(
                    event,
                    attempts,
                    body -> new DeliveredEvent(event.toStoredEvent(body), attempts, deliveredAt, traces.of(failure)));
        });
    }
}
