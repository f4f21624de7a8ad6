package io.cdioutbox.internal.jdbc.admin;

import static java.util.Comparator.comparingLong;

import io.cdioutbox.BlockedLane;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.WaitingEvent.State;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** An operator's selection from the delivery table. */
public final class WaitingSelection extends PagedSelection<WaitingEvent> implements Outbox.Waiting {
    // A parked row becomes due at the epoch, so that no node's clock can still find it early.
    // The revision stays: a row whose wait has just run out may be running, and that attempt must stand.
    private static final String RETRY_NOW = """
            UPDATE outbox_delivery {BY_KEY} SET due_at = 0, lane = CASE WHEN lane < ? THEN ? ELSE lane END""";

    private final Filter filter;
    private final LongSupplier clock;
    private final Supplier<Set<String>> liveHandlers;
    private final BiConsumer<DeadLettered, String> inBuryingTransaction;
    private final Runnable changed;

    public WaitingSelection(
            Supplier<Jdbc> prepared,
            LongSupplier clock,
            Filter filter,
            Supplier<Set<String>> liveHandlers,
            BiConsumer<DeadLettered, String> inBuryingTransaction,
            Runnable changed) {
        super(prepared, DeliveryTable.TABLE, WaitingRow.SELECT, List.of("queue", "lane", "id"));
        FilterSql.refuse(filter, Filter.Condition.REASON, "Waiting events");
        FilterSql.refuse(filter, Filter.Condition.CAUSE, "Waiting events");
        this.filter = filter;
        this.clock = clock;
        this.liveHandlers = liveHandlers;
        this.inBuryingTransaction = inBuryingTransaction;
        this.changed = changed;
    }

    @Override
    public View<WaitingEvent> view() {
        var moment = new Moment(clock.getAsLong(), liveHandlers.get());
        Clause where = FilterSql.of(filter);
        if (filter.conditions().get(Filter.Condition.STATE) instanceof State state) {
            where = where.and(moment.condition(state));
        }
        return new View<>(where, result -> {
            WaitingRow row = WaitingRow.read(result);
            return new Entry<>(row.event(), row.attempts(), () -> DeliveryTable.body(prepared.get(), row)
                    .or(() -> bodyOf(row.event()))
                    .map(body -> moment.describe(row, body)));
        });
    }

    @Override
    public long retryNow(LongConsumer progress) {
        Jdbc jdbc = prepared.get();
        Clause retry = Clause.of(RETRY_NOW, Lanes.UNORDERED, Lanes.parkedUntil(0));
        var bulk = new BulkCommitter(jdbc, changed, progress);
        Function<List<RowKey>, List<RowKey>> change =
                rows -> bulk.commit(() -> DeliveryTable.changeEach(jdbc, retry, rows, row -> row));
        Clause where = view().where().and(Clause.of("due_at > ?", clock.getAsLong()));
        if (!asksForDelayed()) {
            where = where.and(Clause.of("attempts > 0"));
        }
        return new BulkUpdate(jdbc, where, change).run();
    }

    /** An event that is meant for next month must not go out because its queue is retried after an outage. */
    private boolean asksForDelayed() {
        return filter.conditions().containsKey(Filter.Condition.ID)
                || filter.conditions().get(Filter.Condition.STATE) == State.DELAYED;
    }

    @Override
    public long setAside(LongConsumer progress) {
        Jdbc jdbc = prepared.get();
        var bulk = new BulkCommitter(jdbc, changed, progress);
        return new BulkUpdate(jdbc, view().where(), rows -> setAside(rows, bulk)).run();
    }

    @Override
    public Outbox.Selection<BlockedLane> blockedLanes() {
        return new BlockedLaneSelection(this);
    }

    private List<RowKey> setAside(List<RowKey> addresses, BulkCommitter bulk) {
        Jdbc jdbc = prepared.get();
        Clause where = jdbc.dialect().unchanged(addresses);
        Sql sql = jdbc.readsSnapshot()
                ? DeliveryTable.pastSnapshot(WaitingRow.SELECT, where)
                : Sql.indexed(WaitingRow.SELECT + " FROM outbox_delivery WHERE " + where.text());
        List<WaitingRow> rows = jdbc.query(sql, WaitingRow::read, where.values());
        rows.sort(comparingLong(row -> row.address().id()));
        var moved = new ArrayList<RowKey>();
        for (List<WaitingRow> chunk :
                ListSplitter.bySize(rows, row -> row.event().size())) {
            // Large bodies are fetched here, so that the transaction begins with a write.
            List<WaitingRow> whole = chunk.stream()
                    .flatMap(row -> DeliveryTable.body(jdbc, row).map(body -> withBody(row, body)).stream())
                    .toList();
            bulk.commit(() -> deadLetter(whole)).forEach(row -> moved.add(row.address()));
        }
        return moved;
    }

    private List<WaitingRow> deadLetter(List<WaitingRow> rows) {
        long now = clock.getAsLong();
        return DeliveryTable.move(
                prepared.get(),
                rows,
                DeadLetterRow.TABLE,
                (row, body) -> deadRow(row, now).values(body),
                this::announce);
    }

    private static WaitingRow withBody(WaitingRow row, Body body) {
        var event = new EventColumns(row.event().envelope(), row.event().size(), body);
        return new WaitingRow(event, row.address(), row.attempts(), row.dueAt(), row.failure());
    }

    private static DeadLetterRow deadRow(WaitingRow row, long now) {
        return new DeadLetterRow(
                row.event(), row.address().id(), DeadLetter.Reason.SET_ASIDE, row.attempts(), now, row.failure());
    }

    private void announce(WaitingRow row, Body body) {
        Envelope envelope = row.event().envelope();
        Failure failure = row.failure();
        inBuryingTransaction.accept(
                new DeadLettered(
                        envelope.deliveryId(),
                        envelope.queue(),
                        envelope.handler(),
                        envelope.type(),
                        body.key(),
                        row.attempts(),
                        DeadLetter.Reason.SET_ASIDE,
                        failure == null ? null : failure.exception()),
                envelope.context());
    }

    /** What a row's state depends on, apart from the row. */
    private record Moment(long now, Set<String> liveHandlers) {

        Clause condition(State state) {
            Clause live = Clause.in("handler", liveHandlers);
            return switch (state) {
                case ORPHANED -> live.negated();
                case RETRYING -> Clause.of("attempts > 0").and(live);
                case DELAYED -> Clause.of("attempts = 0 AND due_at > ?", now).and(live);
                case READY -> Clause.of("attempts = 0 AND due_at <= ?", now).and(live);
            };
        }

        WaitingEvent describe(WaitingRow row, Body body) {
            State state;
            if (!liveHandlers.contains(row.event().envelope().handler())) {
                state = State.ORPHANED;
            } else if (row.attempts() > 0) {
                state = State.RETRYING;
            } else {
                state = row.dueAt() > now ? State.DELAYED : State.READY;
            }
            boolean waits = row.attempts() > 0 || row.dueAt() > now;
            Instant dueAt = waits ? Instant.ofEpochMilli(row.dueAt() == 0 ? now : row.dueAt()) : null;
            return new WaitingEvent(row.event().toStoredEvent(body), state, row.attempts(), dueAt, row.failure());
        }
    }
}
