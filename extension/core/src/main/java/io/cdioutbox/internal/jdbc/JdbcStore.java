package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.table.DeliveryTable.FIRST_ROWS;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.Ordering;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.NameTable;
import io.cdioutbox.internal.jdbc.table.ProbeQuery;
import io.cdioutbox.internal.jdbc.table.QueueHoldTable;
import io.cdioutbox.internal.jdbc.table.RateTable;
import io.cdioutbox.internal.jdbc.table.RowWithBody;
import io.cdioutbox.internal.jdbc.table.SummaryQuery;
import io.cdioutbox.internal.jdbc.table.TraceTable;
import io.cdioutbox.internal.jdbc.table.WaitingRow;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.HandlerPlacement;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Reservation;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.name.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The statements with which the relay reads, acknowledges and postpones events. */
final class JdbcStore implements RowStore {
    private static final String OF_QUEUE = " FROM outbox_delivery {BY_LANE} WHERE queue = ? AND ";
    private static final String UNORDERED = DeliveryTable.SELECT + OF_QUEUE + "lane = " + Lanes.UNORDERED;

    // Bounds are inclusive, because for ">" H2 walks over all the equal entries.
    private static final Sql READ_UNORDERED = Sql.indexed(UNORDERED + " AND id >= ?" + FIRST_ROWS);
    private static final Sql READ_RANGE =
            Sql.indexed(DeliveryTable.SELECT + OF_QUEUE + "lane >= ? AND lane <= ?" + FIRST_ROWS);
    private static final Sql READ_PARKED = Sql.indexed(WaitingRow.SELECT + OF_QUEUE + "lane <= ?" + FIRST_ROWS);
    private static final Sql FIRST_PARKED = Sql.indexed("SELECT lane" + OF_QUEUE + "lane <= ?" + FIRST_ROWS);
    private static final Sql ACKNOWLEDGE =
            new Sql(DeliveryTable.DELETE + " WHERE {ROW} AND revision = ?", Sql.Access.ACKNOWLEDGING);
    private static final String MARK_STARTED = "UPDATE outbox_delivery {BY_KEY} SET started_by = ?";
    private static final String POSTPONE = """
            UPDATE outbox_delivery {BY_KEY} SET revision = revision + 1, started_by = NULL, lane = ?, due_at = ?""";
    private static final String COUNT_FAILURE = ", attempts = attempts + 1, last_exception = ?, last_trace = ?";
    private static final Sql PLACEMENTS = Sql.scanning(
            "SELECT handler, queue, SIGN(home_lane) FROM outbox_delivery GROUP BY handler, queue, SIGN(home_lane)");

    private final Jdbc jdbc;
    private final LongSupplier clock;
    private final TraceTable traces;
    private final Predicate<Row> keepsHistory;
    private final Names names;

    JdbcStore(Jdbc jdbc, LongSupplier clock, Predicate<Row> keepsHistory) {
        this.jdbc = jdbc;
        this.clock = clock;
        this.traces = new TraceTable(jdbc, clock);
        this.keepsHistory = keepsHistory;
        names = new Names(new NameTable(jdbc, Sql.Access.FENCED));
    }

    @Override
    public Summary summary() {
        try {
            jdbc.dialect().recordServer(jdbc);
            return SummaryQuery.run(jdbc);
        } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.MISCONFIGURED && jdbc.refreshWorkerDatabase()) {
                return SummaryQuery.run(jdbc);
            }
            throw e;
        }
    }

    @Override
    public List<Row> readUnordered(String queue, long firstId, Shards shards, Set<String> skippedHandlers, int limit) {
        if (shards.equals(Shards.ALL) && skippedHandlers.isEmpty()) {
            return jdbc.query(READ_UNORDERED, DeliveryTable::readRow, queue, firstId, limit);
        }
        Clause wanted = Clause.of("id >= ?", firstId);
        if (!shards.equals(Shards.ALL)) {
            wanted = wanted.and(Clause.of("{IN_SHARDS}", shards.asDigits()));
        }
        if (!skippedHandlers.isEmpty()) {
            wanted = wanted.and(Clause.in("handler", skippedHandlers).negated());
        }
        Sql sql = Sql.indexed(UNORDERED + " AND " + wanted.text() + FIRST_ROWS);
        return jdbc.query(sql, DeliveryTable::readRow, queue, wanted.values(), limit);
    }

    @Override
    public List<Row> readRange(String queue, long firstLane, long lastLane, int limit) {
        return jdbc.query(READ_RANGE, DeliveryTable::readRow, queue, firstLane, lastLane, limit);
    }

    @Override
    public List<Row> readLanes(String queue, List<Long> lanes, int limit) {
        var rows = new ArrayList<Row>();
        int step = jdbc.dialect().lanesPerQuery();
        for (int i = 0; i < lanes.size() && rows.size() < limit; i += step) {
            List<Long> chunk = lanes.subList(i, Math.min(i + step, lanes.size()));
            Clause from = jdbc.dialect().fromLanes(queue, chunk, limit - rows.size());
            Sql sql = Sql.indexed(DeliveryTable.SELECT + from.text());
            rows.addAll(jdbc.query(sql, DeliveryTable::readRow, from.values()));
        }
        return rows;
    }

    @Override
    public boolean readsManyQueuesAtOnce() {
        return jdbc.dialect().fromPages().isPresent();
    }

    @Override
    public List<Row> readPages(List<QueuePage> pages) {
        Clause from = jdbc.dialect().fromPages().orElseThrow().apply(pages);
        return jdbc.query(Sql.indexed(DeliveryTable.SELECT + from.text()), DeliveryTable::readRow, from.values());
    }

    @Override
    public List<Row> readOldest(String queue, Shards shards, long now, int limit) {
        return ProbeQuery.OLDEST.run(jdbc, queue, shards, now, limit);
    }

    @Override
    public List<Row> readNewest(String queue, Shards shards, long now, int limit) {
        return ProbeQuery.NEWEST.run(jdbc, queue, shards, now, limit);
    }

    @Override
    public Optional<Body> body(Row row) {
        return DeliveryTable.body(jdbc, RowKey.of(row));
    }

    @Override
    public BooleanSupplier markTransaction() {
        return jdbc.transactions()
                .watch(() -> jdbc.dialect().markWithoutRow(jdbc).orElseGet(() -> EventIdTable.mark(jdbc, 0)));
    }

    @Override
    public void limitIdleTime(Duration longestCall) {
        jdbc.transactions().watch(() -> {
            jdbc.dialect().limitIdleTime(jdbc, longestCall);
            return true;
        });
    }

    @Override
    public boolean mayRunReplaced(Row row) {
        return names.mayRunReplaced(row);
    }

    @Override
    public boolean acknowledge(List<Row> rows, Runnable ifReplaced) {
        return names.acknowledge(rows, this::deleteDelivered, replaced -> ifReplaced.run());
    }

    private boolean deleteDelivered(List<Row> rows) {
        if (!rows.isEmpty() && keepsHistory.test(rows.get(0))) {
            Clause own = Clause.of("?, attempts + 1, last_exception, last_trace", clock.getAsLong());
            Clause copy = EventTables.copyInto(EventTables.HISTORY, own);
            return changeWhere(rows, where -> jdbc.dialect().move(jdbc, EventTables.DELIVERY.name(), copy, where));
        }
        if (rows.size() != 1) {
            return change(Clause.of(DeliveryTable.DELETE), rows);
        }
        RowKey row = RowKey.of(rows.get(0));
        return jdbc.update(ACKNOWLEDGE, jdbc.dialect().key(row), row.revision()) == 1;
    }

    @Override
    public boolean markStarted(List<Row> rows, @Nullable String node) {
        return change(new Clause(MARK_STARTED, Arrays.asList(node)), rows);
    }

    @Override
    public Failure shareFrames(Failure failure, Predicate<String> isFrame) {
        return traces.share(failure, isFrame);
    }

    @Override
    public boolean postpone(Row row, Failure failure, long dueAt) {
        return postpone(row, dueAt, Clause.of(COUNT_FAILURE, failure.exception(), failure.trace()));
    }

    @Override
    public boolean holdEvent(Row row, long dueAt) {
        return postpone(row, dueAt, Clause.of(""));
    }

    private boolean postpone(Row row, long dueAt, Clause furtherColumns) {
        long lane = Lanes.isOrdered(row.lane()) ? row.lane() : Lanes.parkedUntil(dueAt);
        Clause change = Clause.of(POSTPONE + furtherColumns.text(), lane, dueAt, furtherColumns.values());
        return names.move(row, lane, () -> change(change, List.of(row)));
    }

    @Override
    public boolean deadLetter(Row row, Failure failure, DeadLetter.Reason reason) {
        Body body = Optional.ofNullable(row.body()).or(() -> body(row)).orElse(null);
        if (body == null) {
            return false;
        }
        var event = new EventColumns(row.envelope(), row.size(), body);
        var letter = new DeadLetterRow(event, row.id(), reason, row.attempts() + 1, clock.getAsLong(), failure);
        return jdbc.atomically(() -> {
            boolean deleted = names.remove(row, () -> change(Clause.of(DeliveryTable.DELETE), List.of(row)));
            if (deleted) {
                jdbc.update(EventTables.DEAD_LETTER.insert(1), letter.values(body));
                jdbc.dialect().limitIdleTime(jdbc, Jdbc.OBSERVER_IDLE_TIME);
            }
            return deleted;
        });
    }

    @Override
    public Promotion promote(String queue, long now, int limit) {
        long nextDue = nextDue(queue);
        if (nextDue > now) {
            return new Promotion(0, nextDue);
        }
        List<WaitingRow> due = jdbc.query(READ_PARKED, WaitingRow::read, queue, Lanes.parkedUntil(now), limit);
        List<WaitingRow> moved =
                RowWithBody.moveInChunks(due, WaitingRow::event, row -> DeliveryTable.body(jdbc, row), this::promote);
        return new Promotion(moved.size(), nextDue(queue));
    }

    @Override
    public void hold(String queue, long until) {
        QueueHoldTable.hold(jdbc, queue, Math.min(until, Summary.PAUSED - 1));
    }

    @Override
    public Optional<Reservation> reservation(String queue) {
        return RateTable.read(jdbc, queue);
    }

    @Override
    public boolean replaceReservation(String queue, @Nullable Reservation expected, Reservation next) {
        return RateTable.replace(jdbc, queue, expected, next);
    }

    @Override
    public Set<HandlerPlacement> placements() {
        return Set.copyOf(jdbc.query(PLACEMENTS, row -> {
            int sign = row.getInt(3);
            Ordering ordering = sign < 0 ? Ordering.NONE : sign == 0 ? Ordering.FIFO : Ordering.PER_KEY;
            return new HandlerPlacement(StoredText.read(row, 1), StoredText.read(row, 2), ordering);
        }));
    }

    @Override
    public boolean hasEarlier(String queue, long lane, Set<String> handlers, long id) {
        Clause earlier = Clause.of("lane = ? AND id < ?", lane, id).and(Clause.in("handler", handlers));
        Sql sql = Sql.indexed("SELECT id" + OF_QUEUE + earlier.text() + FIRST_ROWS);
        return !jdbc.numbers(sql, queue, earlier.values(), 1).isEmpty();
    }

    private List<RowWithBody<WaitingRow>> promote(List<RowWithBody<WaitingRow>> chunk) {
        return jdbc.atomically(() -> DeliveryTable.promote(jdbc, chunk));
    }

    private long nextDue(String queue) {
        List<Long> lanes = jdbc.numbers(FIRST_PARKED, queue, Lanes.parkedUntil(Long.MAX_VALUE), 1);
        return lanes.isEmpty() ? Long.MAX_VALUE : lanes.get(0) - Lanes.parkedUntil(0);
    }

    private boolean change(Clause change, List<Row> rows) {
        return changeWhere(rows, where -> jdbc.change(change, where));
    }

    private boolean changeWhere(List<Row> rows, ToIntFunction<Clause> change) {
        Dialect dialect = jdbc.dialect();
        List<RowKey> keys = rows.stream().map(RowKey::of).toList();
        if (rows.size() <= dialect.rowsPerStatement()) {
            return rows.isEmpty() || change.applyAsInt(dialect.unchanged(keys)) == rows.size();
        }
        ToIntFunction<List<RowKey>> changeChunk = chunk -> change.applyAsInt(dialect.unchanged(chunk));
        return jdbc.atomically(() -> ListSplitter.sumOverChunks(keys, changeChunk)) == rows.size();
    }
}
