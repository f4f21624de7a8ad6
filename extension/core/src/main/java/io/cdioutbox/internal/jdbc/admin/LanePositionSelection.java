package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.LanePosition;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.store.Lanes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A selection of waiting events, each with the head of its lane. A page looks up each of its lanes once. */
final class LanePositionSelection extends PagedSelection<LanePosition> {
    private static final Sql HEAD = Sql.indexed(EventColumns.withoutPayload(WaitingRow.SELECT)
            + " FROM outbox_delivery {BY_LANE} WHERE queue = ? AND lane = ? ORDER BY {LANE_ORDER} {LIMIT}");

    private final WaitingSelection events;

    LanePositionSelection(WaitingSelection events) {
        super(events.jdbc, EventTables.DELIVERY, WaitingRow.SELECT, List.of("queue", "lane", "id"));
        this.events = events;
    }

    @Override
    View<LanePosition> view() {
        View<WaitingEvent> all = events.view();
        var heads = new Heads(all);
        return new View<>(all.where(), result -> {
            RowKey key = WaitingRow.read(result).key();
            Entry<WaitingEvent> entry = all.reader().read(result);
            return new Entry<>(
                    entry.event(),
                    entry.attempts(),
                    entry.body(),
                    body -> new LanePosition(
                            entry.item().apply(body), heads.before(key).orElse(null)));
        });
    }

    private record Lane(String queue, long number) {}

    private record Head(long id, Entry<WaitingEvent> entry) {}

    /** The heads that one page has looked up. */
    private final class Heads {
        private final View<WaitingEvent> view;
        private final Map<Lane, Optional<Head>> known = new HashMap<>();

        Heads(View<WaitingEvent> view) {
            this.view = view;
        }

        /** If the row has been delivered since it was read, the head is a later one, and is left out. */
        Optional<WaitingEvent> before(RowKey row) {
            if (!Lanes.isOrdered(row.lane())) {
                return Optional.empty();
            }
            return known.computeIfAbsent(new Lane(row.queue(), row.lane()), this::read)
                    .filter(head -> head.id() < row.id())
                    .map(Head::entry)
                    .flatMap(entry -> entry.body().get().map(entry.item()));
        }

        private Optional<Head> read(Lane lane) {
            return jdbc.first(
                    HEAD,
                    row -> new Head(
                            WaitingRow.read(row).key().id(), view.reader().read(row)),
                    lane.queue(),
                    lane.number(),
                    1);
        }
    }
}
