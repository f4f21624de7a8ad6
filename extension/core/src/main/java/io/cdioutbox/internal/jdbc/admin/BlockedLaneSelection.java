package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.BlockedLane;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import java.util.List;

/** The blocked lanes among a selection of waiting events. Only the head of a lane has attempts. */
public final class BlockedLaneSelection extends PagedSelection<BlockedLane> {
    private static final Clause FAILED_IN_A_LANE = Clause.of("attempts > 0 AND lane >= ?", Lanes.FIFO);
    private static final Sql LENGTH =
            Sql.scanning("SELECT COUNT(*) FROM outbox_delivery {BY_LANE} WHERE queue = ? AND lane = ?");

    private final WaitingSelection events;

    public BlockedLaneSelection(WaitingSelection events) {
        super(events.prepared, DeliveryTable.TABLE, WaitingRow.SELECT, List.of("queue", "lane", "id"));
        this.events = events;
    }

    @Override
    public View<BlockedLane> view() {
        View<WaitingEvent> all = events.view();
        return new View<>(all.where().and(FAILED_IN_A_LANE), result -> {
            Entry<WaitingEvent> head = all.reader().read(result);
            return new Entry<>(head.event(), head.attempts(), () -> head.item()
                    .get()
                    .map(event -> new BlockedLane(event, behind(head.event().envelope()))));
        });
    }

    private long behind(Envelope head) {
        return Math.max(
                0, prepared.get().numbers(LENGTH, head.queue(), head.homeLane()).get(0) - 1);
    }
}
