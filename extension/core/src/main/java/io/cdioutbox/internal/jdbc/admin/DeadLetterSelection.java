package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.RowWithBody;
import io.cdioutbox.internal.jdbc.table.WholeTraces;
import io.cdioutbox.internal.store.NewRow;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator's selection from the dead letters. */
public final class DeadLetterSelection extends PagedSelection<DeadLetter> implements Outbox.DeadLetters {
    private static final Sql LAST_ID = Sql.indexed("SELECT MAX(id) FROM outbox_dead_letter");
    private static final Clause DELETE = Clause.of("DELETE {TARGET} FROM outbox_dead_letter {BY_KEY}");
    private static final String SCAN =
            EventColumns.withoutPayload(DeadLetterRow.SELECT) + " FROM outbox_dead_letter WHERE ";
    private static final int SCANNED_AT_ONCE = 2000;

    private final Clause matching;
    private final @Nullable String cause;
    private final Runnable changed;

    public DeadLetterSelection(Jdbc jdbc, Criteria criteria, Runnable changed) {
        super(jdbc, EventTables.DEAD_LETTER, DeadLetterRow.SELECT, List.of("delivery_id"));
        Filter filter = criteria.filter();
        FilterSql.refuse(filter, "Dead letters", Filter.Condition.STATE);
        this.matching = FilterSql.of(criteria, jdbc.dialect());
        this.cause = (String) filter.conditions().get(Filter.Condition.CAUSE);
        this.changed = changed;
    }

    @Override
    View<DeadLetter> view() {
        var traces = new WholeTraces(jdbc);
        return new View<>(matching, result -> {
            DeadLetterRow row = DeadLetterRow.read(result);
            EventColumns event = row.event();
            Instant deadAt = Instant.ofEpochMilli(row.deadAt());
            return entry(
                    event,
                    row.attempts(),
                    body -> new DeadLetter(
                            event.toStoredEvent(body), row.reason(), row.attempts(), deadAt, traces.of(row.failure())));
        });
    }

    @Override
    public long count() {
        return cause == null
                ? super.count()
                : grouped().mapToLong(EqualLetters::count).sum();
    }

    @Override
    Clause narrowed(Clause where, Page.Sort sort, int limit) {
        if (cause == null) {
            return where;
        }
        var first = new TreeSet<>(PageCursor.order(sort));
        scan(where).forEach(row -> {
            first.add(PageCursor.at(sort, row.attempts(), row.event()));
            if (first.size() > limit) {
                first.pollLast();
            }
        });
        return ListSplitter.split(first.stream().map(PageCursor::deliveryId).toList()).stream()
                .map(ids -> Clause.in("delivery_id", ids))
                .reduce(Clause::or)
                .orElse(Clause.FALSE);
    }

    @Override
    public long replay(LongConsumer progress) {
        return inOrder(
                progress,
                (rows, bulk) -> RowWithBody.moveInChunks(
                        rows,
                        DeadLetterRow::event,
                        row -> bodyOf(row.event()),
                        chunk -> bulk.commit(() -> replay(chunk))));
    }

    @Override
    public long discard(LongConsumer progress) {
        return inOrder(progress, (rows, bulk) -> bulk.commit(() -> delete(rows, row -> row)));
    }

    @Override
    public List<DeadLetter.Cause> causes() {
        return DeadLetterCauses.of(grouped(), new WholeTraces(jdbc));
    }

    /** The letters that have the selected cause, in groups if the database can make them, and else one by one. */
    private Stream<EqualLetters> grouped() {
        return EqualLetters.read(jdbc, matching)
                .map(groups -> groups.stream().filter(this::hasCause))
                .orElseGet(() -> scan(matching).map(EqualLetters::of));
    }

    private boolean hasCause(EqualLetters letters) {
        return cause == null || cause.equals(DeadLetterCauses.idOf(letters));
    }

    private boolean hasCause(DeadLetterRow row) {
        return cause == null || hasCause(EqualLetters.of(row));
    }

    /**
     * Streams the rows that have the selected cause, without their payloads. No portable SQL could work out a cause.
     */
    private Stream<DeadLetterRow> scan(Clause where) {
        Function<Clause, List<DeadLetterRow>> read = rest -> {
            Sql sql = Sql.scanning(SCAN + rest.text() + " ORDER BY {ID_ORDER} {LIMIT}");
            return jdbc.query(sql, DeadLetterRow::read, rest.values(), SCANNED_AT_ONCE);
        };
        UnaryOperator<List<DeadLetterRow>> next = rows -> rows.size() < SCANNED_AT_ONCE
                ? List.of()
                : read.apply(where.and(
                        Clause.of("delivery_id > ?", rows.get(rows.size() - 1).deliveryId())));
        return Stream.iterate(read.apply(where), rows -> !rows.isEmpty(), next)
                .flatMap(List::stream)
                .filter(this::hasCause);
    }

    private List<RowWithBody<DeadLetterRow>> replay(List<RowWithBody<DeadLetterRow>> chunk) {
        List<RowWithBody<DeadLetterRow>> deleted = delete(chunk, RowWithBody::row);
        jdbc.insertAll(EventTables.DELIVERY, deleted, DeadLetterSelection::asNewRow);
        return deleted;
    }

    private static List<?> asNewRow(RowWithBody<DeadLetterRow> letter) {
        return DeliveryTable.values(new NewRow(letter.row().event().envelope(), letter.body(), 0));
    }

    /** Returns the rows that were still there. */
    private <T> List<T> delete(List<T> rows, Function<T, DeadLetterRow> letter) {
        Function<List<T>, Clause> where = some -> same(some.stream().map(letter).toList());
        return jdbc.dialect().changeEach(jdbc, DELETE, rows, where, letter.andThen(DeadLetterRow::deliveryId));
    }

    /**
     * The id distinguishes a dead letter from the same event after it was replayed and failed again. The "+ 0" keeps
     * the planner from using the index on id.
     */
    private static Clause same(List<DeadLetterRow> rows) {
        List<String> deliveryIds = rows.stream().map(DeadLetterRow::deliveryId).toList();
        return Clause.in("delivery_id", deliveryIds)
                .and(Clause.in("id + 0", rows.stream().map(DeadLetterRow::id).toList()));
    }

    /**
     * Visits the dead letters in the order of their lanes. One that fails again gets a higher id, and is not visited
     * twice.
     */
    private long inOrder(LongConsumer progress, BiConsumer<List<DeadLetterRow>, BulkCommitter> change) {
        Sql next = Sql.indexed(DeadLetterRow.SELECT + " FROM outbox_dead_letter WHERE id >= ? AND id <= ? AND "
                + matching.text() + " ORDER BY id {LIMIT}");
        long lastId = jdbc.numbers(LAST_ID).get(0);
        var bulk = new BulkCommitter(jdbc, changed, progress);
        for (long firstId = 0; firstId <= lastId; ) {
            List<DeadLetterRow> rows =
                    jdbc.query(next, DeadLetterRow::read, firstId, lastId, matching.values(), Clause.MAX_LIST);
            if (rows.isEmpty()) {
                break;
            }
            List<DeadLetterRow> selected = rows.stream().filter(this::hasCause).toList();
            if (!selected.isEmpty()) {
                change.accept(selected, bulk);
            }
            // Dead letters may share an id, so the next query starts at the last id again.
            firstId = Math.max(firstId + 1, rows.get(rows.size() - 1).id());
        }
        return bulk.count();
    }
}
