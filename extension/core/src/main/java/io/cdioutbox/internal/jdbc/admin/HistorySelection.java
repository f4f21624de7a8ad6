package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter.Condition;
import io.cdioutbox.Outbox;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.WholeTraces;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** An operator's selection from the delivered events. */
public final class HistorySelection extends PagedSelection<DeliveredEvent> implements Outbox.History {

    private static final String SELECT = EventColumns.SELECT + ", delivered_at, attempts, last_exception, last_trace";

    private final Clause matching;
    private final Function<String, ReplayTarget> targets;
    private final Runnable changed;

    public HistorySelection(Jdbc jdbc, Criteria criteria, Function<String, ReplayTarget> targets, Runnable changed) {
        super(jdbc, EventTables.HISTORY, SELECT, List.of("delivered_at", "delivery_id"));
        FilterSql.refuse(criteria.filter(), "Delivered events", Condition.STATE, Condition.REASON, Condition.CAUSE);
        this.matching = FilterSql.of(criteria, jdbc.dialect());
        this.targets = targets;
        this.changed = changed;
    }

    @Override
    public long replayTo(String handler, LongConsumer progress) {
        return new HistoryReplay(jdbc, targets.apply(handler), new BulkCommitter(jdbc, changed, progress))
                .run(matching);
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
