package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.NewRow;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The statements of a transaction that fires. */
final class JdbcEventWriter implements EventWriter {
    private static final Sql INSERT = DeliveryTable.TABLE.insert(1);

    private final Supplier<Jdbc> prepared;
    private final LongSupplier clock;

    private record IdRow(ByteBuffer hash, long firedAt) {}

    JdbcEventWriter(Supplier<Jdbc> prepared, LongSupplier clock) {
        this.prepared = prepared;
        this.clock = clock;
    }

    @Override
    public BooleanSupplier join() {
        Jdbc jdbc = prepared.get();
        if (jdbc.dialect().restartsTransactions()) {
            return mark();
        }
        jdbc.enlistFor(INSERT);
        return () -> true;
    }

    /** The mark is a row. A savepoint would go with any earlier one that the application releases. */
    @Override
    public BooleanSupplier mark() {
        Jdbc jdbc = prepared.get();
        byte[] mark = EventIdTable.unique();
        watched(() -> EventIdTable.claim(jdbc, mark, clock.getAsLong()));
        return () -> watched(() -> EventIdTable.forget(jdbc, mark));
    }

    @Override
    public long insert(NewRow row) {
        return watched(() -> prepared.get().insert(INSERT, DeliveryTable.values(row)));
    }

    @Override
    public void insertAll(List<NewRow> rows) {
        Jdbc jdbc = prepared.get();
        for (List<NewRow> chunk : ListSplitter.bySize(rows, row -> row.body().size())) {
            watched(() -> {
                DeliveryTable.TABLE.insertAll(jdbc, chunk, DeliveryTable::values);
                return true;
            });
        }
    }

    /**
     * Claims the id under the former names as well: only an insert waits for a node that still fires under one of
     * them, and sees past this transaction's snapshot. The names are sorted, so that two claims cannot deadlock.
     * That wait lasts as long as the other transaction does, so it is not {@link #watched}.
     */
    @Override
    public boolean claimEventId(Claim claim) {
        for (String name : claim.typeNames().stream().distinct().sorted().toList()) {
            if (!EventIdTable.claim(prepared.get(), EventIdTable.hash(name, claim.eventId()), claim.time())) {
                return false;
            }
        }
        return true;
    }

    /** No savepoint can part the rows of one claim, so one of them speaks for all. */
    @Override
    public Set<Claim> undone(Collection<Claim> claims) {
        Map<IdRow, Claim> missing = new HashMap<>();
        for (Claim claim : claims) {
            byte[] hash = EventIdTable.hash(claim.typeNames().get(0), claim.eventId());
            missing.put(new IdRow(ByteBuffer.wrap(hash), claim.time()), claim);
        }
        for (List<IdRow> chunk : ListSplitter.of(List.copyOf(missing.keySet()))) {
            Clause where = Clause.in(
                    "id_hash", chunk.stream().map(row -> row.hash().array()).toList());
            Sql sql = Sql.indexed("SELECT id_hash, fired_at FROM outbox_event_id WHERE " + where.text());
            watched(() -> prepared.get()
                            .query(
                                    sql,
                                    row -> new IdRow(ByteBuffer.wrap(row.getBytes(1)), row.getLong(2)),
                                    where.values()))
                    .forEach(missing::remove);
        }
        return Set.copyOf(missing.values());
    }

    /** What a handler has fired is written during the commit, when its timeout no longer applies. */
    private <T> T watched(Supplier<T> statements) {
        return prepared.get().transactions().ownSeparately(statements);
    }
}
