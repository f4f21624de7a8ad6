package io.cdioutbox.internal.jdbc;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.internal.relay.NewRow;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** An operator's selection from the dead letters. */
final class DeadLetterTable extends Listing<DeadLetter> implements Outbox.DeadLetters {
    private static final Sql LAST_ID = Sql.indexed("SELECT MAX(id) FROM outbox_dead_letter");
    private static final Clause DELETE = Clause.of("DELETE {TARGET} FROM outbox_dead_letter {BY_KEY}");

    private final Clause matching;
    private final Runnable changed;

    DeadLetterTable(Supplier<Jdbc> prepared, Filter filter, Runnable changed) {
        super(prepared, DeadRow.TABLE, DeadRow.SELECT, List.of("delivery_id"));
        Conditions.refuse(filter, Filter.Condition.STATE, "Dead letters");
        this.matching = Conditions.of(filter);
        this.changed = changed;
    }

    @Override
    View<DeadLetter> view() {
        return new View<>(matching, result -> {
            DeadRow row = DeadRow.read(result);
            return new Entry<>(row.event(), row.attempts(), () -> bodyOf(row.event())
                    .map(body -> new DeadLetter(
                            row.event().toStoredEvent(body),
                            row.reason(),
                            row.attempts(),
                            Instant.ofEpochMilli(row.deadAt()),
                            row.failure())));
        });
    }

    @Override
    public long replay(LongConsumer progress) {
        return inOrder(progress, rows -> Chunks.bySize(rows, row -> row.event().size()).stream()
                .mapToInt(this::replay)
                .sum());
    }

    @Override
    public long discard(LongConsumer progress) {
        Jdbc jdbc = prepared.get();
        return inOrder(
                progress, rows -> jdbc.atomically(() -> delete(rows, row -> row).size()));
    }

    @Override
    public List<DeadLetter.Cause> causes() {
        return DeadLetterCauses.read(prepared.get(), matching);
    }

    private int replay(List<DeadRow> chunk) {
        Jdbc jdbc = prepared.get();
        List<Whole<DeadRow>> wholes = Whole.fetch(chunk, row -> bodyOf(row.event()));
        return jdbc.atomically(() -> {
            List<Whole<DeadRow>> deleted = delete(wholes, Whole::row);
            DeliveryTable.TABLE.insertAll(jdbc, deleted, DeadLetterTable::revived);
            return deleted.size();
        });
    }

    private static List<?> revived(Whole<DeadRow> letter) {
        return DeliveryTable.values(new NewRow(letter.row().event().envelope(), letter.body(), 0));
    }

    /** Returns the rows that were still there. */
    private <T> List<T> delete(List<T> rows, Function<T, DeadRow> letter) {
        Jdbc jdbc = prepared.get();
        Function<List<T>, Clause> where = some -> same(some.stream().map(letter).toList());
        return jdbc.dialect()
                .changeEach(jdbc, DELETE, rows, where, row -> letter.apply(row).deliveryId());
    }

    /** The id tells a letter from the same one, replayed and dead again. The sum keeps the planner off its index. */
    private static Clause same(List<DeadRow> rows) {
        List<String> deliveryIds = rows.stream().map(DeadRow::deliveryId).toList();
        return Clause.in("delivery_id", deliveryIds)
                .and(Clause.in("id + 0", rows.stream().map(DeadRow::id).toList()));
    }

    /** Goes through the letters in the order of their lanes. One that dies again has a higher id, and is left. */
    private long inOrder(LongConsumer progress, ToIntFunction<List<DeadRow>> change) {
        Jdbc jdbc = prepared.get();
        Sql next = Sql.indexed(DeadRow.SELECT + " FROM outbox_dead_letter WHERE id >= ? AND id <= ? AND "
                + matching.text() + " ORDER BY id {LIMIT}");
        long lastId = jdbc.numbers(LAST_ID).get(0);
        long count = 0;
        for (long firstId = 0; firstId <= lastId; ) {
            List<DeadRow> rows = jdbc.query(next, DeadRow::read, firstId, lastId, matching.values(), Clause.MAX_LIST);
            if (rows.isEmpty()) {
                break;
            }
            count += change.applyAsInt(rows);
            changed.run();
            progress.accept(count);
            // Letters may share an id, so the last one is looked at again.
            firstId = Math.max(firstId + 1, rows.get(rows.size() - 1).id());
        }
        return count;
    }
}
