package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.BlockedLane;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import java.util.List;
import java.util.function.Function;

/** The blocked lanes among a selection of waiting events. Only the first event of a lane can have failed attempts. */
final class BlockedLaneSelection extends PagedSelection<BlockedLane> {
    private static final Clause FAILED_IN_A_LANE = Clause.of("attempts > 0 AND lane >= ?", Lanes.FIFO);
    private static final Sql LENGTH =
            Sql.scanning("SELECT COUNT(*) FROM outbox_delivery {BY_LANE} WHERE queue = ? AND lane = ?");

    private final WaitingSelection events;

    BlockedLaneSelection(WaitingSelection events) {
        super(events.jdbc, EventTables.DELIVERY, WaitingRow.SELECT, List.of("queue", "lane", "id"));
        this.events = events;
    }

    @Override
    View<BlockedLane> view() {
        View<WaitingEvent> all = events.view();
        return new View<>(all.where().and(FAILED_IN_A_LANE), result -> {
            Entry<WaitingEvent> head = all.reader().read(result);
            Function<Body, BlockedLane> lane = body -> new BlockedLane(
                    head.item().apply(body), countBehind(head.event().envelope()));
            return new Entry<>(head.event(), head.attempts(), head.body(), lane);
        });
    }

    private long countBehind(Envelope head) {
        return Math.max(0, jdbc.numbers(LENGTH, head.queue(), head.homeLane()).get(0) - 1);
    }
}
