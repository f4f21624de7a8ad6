package io.cdioutbox.internal.jdbc.admin;

import static java.util.Comparator.comparingLong;

import io.cdioutbox.BlockedLane;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.LanePosition;
import io.cdioutbox.Outbox;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.WaitingEvent.State;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.RowWithBody;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.jdbc.table.WholeTraces;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.name.NameMark;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** An operator's selection from the delivery table. */
public final class WaitingSelection extends PagedSelection<WaitingEvent> implements Outbox.Waiting {
    // A parked row becomes due at the epoch, so that it is due by every node's clock. The revision is kept: a row whose
    // backoff has just ended may be running, and that attempt must remain valid.
    private static final String RETRY_NOW = """
            UPDATE outbox_delivery {BY_KEY} SET due_at = 0, lane = CASE WHEN lane < ? THEN ? ELSE lane END""";

    private final Filter filter;
    private final Clause matching;
    private final LongSupplier clock;
    private final Supplier<Set<String>> liveHandlers;
    private final BiConsumer<DeadLettered, String> onDeadLetter;
    private final Runnable changed;

    public WaitingSelection(
            Jdbc jdbc,
            LongSupplier clock,
            Criteria criteria,
            Supplier<Set<String>> liveHandlers,
            BiConsumer<DeadLettered, String> onDeadLetter,
            Runnable changed) {
        super(jdbc, EventTables.DELIVERY, WaitingRow.SELECT, List.of("queue", "lane", "id"));
        FilterSql.refuse(criteria.filter(), "Waiting events", Filter.Condition.REASON, Filter.Condition.CAUSE);
        this.filter = criteria.filter();
        this.matching = FilterSql.of(criteria, jdbc.dialect());
        this.clock = clock;
        this.liveHandlers = liveHandlers;
        this.onDeadLetter = onDeadLetter;
        this.changed = changed;
    }

    @Override
    View<WaitingEvent> view() {
        var rules = new StateRules(clock.getAsLong(), liveHandlers.get());
        Clause where = matching;
        if (filter.conditions().get(Filter.Condition.STATE) instanceof State state) {
            where = where.and(rules.condition(state));
        }
        var traces = new WholeTraces(jdbc);
        return new View<>(where, result -> {
            WaitingRow row = WaitingRow.read(result);
            Supplier<Optional<Body>> body = () -> body(row).or(() -> bodyOf(row.event()));
            return new Entry<>(row.event(), row.attempts(), body, found -> rules.describe(row, found, traces));
        });
    }

    @Override
    public long retryNow(LongConsumer progress) {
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

    /**
     * Delayed events are retried only on request: one meant for next month must not run because its queue is retried.
     */
    private boolean asksForDelayed() {
        return filter.conditions().containsKey(Filter.Condition.ID)
                || filter.conditions().get(Filter.Condition.STATE) == State.DELAYED;
    }

    @Override
    public long setAside(LongConsumer progress) {
        var bulk = new BulkCommitter(jdbc, changed, progress);
        return new BulkUpdate(jdbc, view().where(), rows -> setAside(rows, bulk)).run();
    }

    @Override
    public Outbox.Selection<BlockedLane> blockedLanes() {
        return new BlockedLaneSelection(this);
    }

    @Override
    public Outbox.Selection<LanePosition> positions() {
        return new LanePositionSelection(this);
    }

    private List<RowKey> setAside(List<RowKey> keys, BulkCommitter bulk) {
        Clause where = jdbc.dialect().unchanged(keys);
        Sql sql = jdbc.readsFromSnapshot()
                ? DeliveryTable.selectLatest(WaitingRow.SELECT, where)
                : Sql.indexed(WaitingRow.SELECT + " FROM outbox_delivery WHERE " + where.text());
        List<WaitingRow> rows = jdbc.query(sql, WaitingRow::read, where.values());
        rows.sort(comparingLong(row -> row.key().id()));
        List<WaitingRow> moved = RowWithBody.moveInChunks(
                rows, WaitingRow::event, this::body, chunk -> bulk.commit(() -> deadLetter(chunk)));
        return moved.stream().map(WaitingRow::key).toList();
    }

    private Optional<Body> body(WaitingRow row) {
        return DeliveryTable.body(jdbc, row);
    }

    private List<RowWithBody<WaitingRow>> deadLetter(List<RowWithBody<WaitingRow>> rows) {
        long now = clock.getAsLong();
        var moved = DeliveryTable.move(jdbc, rows, EventTables.DEAD_LETTER, (row, body) -> values(row, body, now));
        moved.forEach(letter -> reportDeadLetter(letter.row(), letter.body()));
        return moved;
    }

    private static List<?> values(WaitingRow row, Body body, long now) {
        long id = row.key().id();
        return new DeadLetterRow(row.event(), id, DeadLetter.Reason.SET_ASIDE, row.attempts(), now, row.failure())
                .values(body);
    }

    private void reportDeadLetter(WaitingRow row, Body body) {
        Envelope envelope = row.event().envelope();
        Failure failure = row.failure();
        onDeadLetter.accept(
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

    /** Works out a row's state, in SQL and in Java, for one moment and one set of live handlers. */
    private record StateRules(long now, Set<String> liveHandlers) {

        Clause condition(State state) {
            Clause live = Clause.in("handler", liveHandlers);
            return switch (state) {
                case ORPHANED -> live.negated();
                case RETRYING -> Clause.of("attempts > 0").and(live);
                case DELAYED -> Clause.of("attempts = 0 AND due_at > ?", now).and(live);
                case READY -> Clause.of("attempts = 0 AND due_at <= ?", now).and(live);
            };
        }

        WaitingEvent describe(WaitingRow row, Body body, WholeTraces traces) {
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
            return new WaitingEvent(
                    row.event().toStoredEvent(body),
                    state,
                    row.attempts(),
                    dueAt,
                    traces.of(row.failure()),
                    NameMark.isOn(row.event().envelope()));
        }
    }
}
