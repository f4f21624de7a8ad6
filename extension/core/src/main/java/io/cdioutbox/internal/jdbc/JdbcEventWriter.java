package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlRunner.RowReader;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.NameTable;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.name.LockedNames;
import io.cdioutbox.internal.store.name.Names;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The statements of a transaction that fires events. */
final class JdbcEventWriter implements EventWriter {
    private static final Sql INSERT = EventTables.DELIVERY.insert(1);

    private final Jdbc jdbc;
    private final LongSupplier clock;
    private final Names names;

    private record IdRow(ByteBuffer hash, long firedAt) {}

    JdbcEventWriter(Jdbc jdbc, LongSupplier clock) {
        this.jdbc = jdbc;
        this.clock = clock;
        names = new Names(new NameTable(jdbc, Sql.Access.LOCKING));
    }

    @Override
    public BooleanSupplier join() {
        if (jdbc.dialect().restartsTransactions()) {
            return mark();
        }
        jdbc.enlistFor(INSERT);
        return () -> true;
    }

    /** The mark is a row. A savepoint would be lost when the application releases an earlier one. */
    @Override
    public BooleanSupplier mark() {
        BooleanSupplier mark = watched(() -> EventIdTable.mark(jdbc, clock.getAsLong()));
        return () -> watched(mark::getAsBoolean);
    }

    @Override
    public long insert(NewRow row) {
        return watched(() -> jdbc.insert(INSERT, DeliveryTable.values(row)));
    }

    @Override
    public void insertAll(List<NewRow> rows) {
        for (List<NewRow> chunk :
                ListSplitter.splitBySize(rows, row -> row.body().size())) {
            watched(() -> {
                jdbc.insertAll(EventTables.DELIVERY, chunk, DeliveryTable::values);
                return true;
            });
        }
    }

    @Override
    public long insertReplacing(List<NewRow> rows) {
        return watched(() -> names.ofNewRows(rows, locked -> insertEach(rows, locked)));
    }

    private long insertEach(List<NewRow> rows, LockedNames locked) {
        long firstId = locked.insert(rows.get(0), this::insert);
        for (List<NewRow> run : ListSplitter.runs(rows.subList(1, rows.size()), row -> row.name() == null)) {
            if (run.get(0).name() == null) {
                insertAll(run);
            } else {
                run.forEach(row -> locked.insert(row, this::insert));
            }
        }
        return firstId;
    }

    @Override
    public boolean cancel(List<String> hashes, Set<String> spared) {
        return watched(() -> names.cancel(hashes, spared));
    }

    /**
     * Claims the id under the type's former names too. Only an insert waits for a node that still fires under one of
     * them, and only an insert sees rows newer than this transaction's snapshot. The names are sorted, so that two
     * claims cannot deadlock. The wait lasts as long as the other transaction, so it is not {@link #watched}.
     */
    @Override
    public boolean claimEventId(Claim claim) {
        for (String name : claim.typeNames().stream().distinct().sorted().toList()) {
            if (!EventIdTable.claim(jdbc, EventIdTable.hash(name, claim.eventId()), claim.time())) {
                return false;
            }
        }
        return true;
    }

    /** A rollback to a savepoint undoes all rows of a claim or none, so it is enough to look for one. */
    @Override
    public Set<Claim> undone(Collection<Claim> claims) {
        Map<IdRow, Claim> missing = new HashMap<>();
        for (Claim claim : claims) {
            byte[] hash = EventIdTable.hash(claim.typeNames().get(0), claim.eventId());
            missing.put(new IdRow(ByteBuffer.wrap(hash), claim.time()), claim);
        }
        for (List<IdRow> chunk : ListSplitter.split(List.copyOf(missing.keySet()))) {
            Clause where = Clause.in(
                    "id_hash", chunk.stream().map(row -> row.hash().array()).toList());
            Sql sql = Sql.indexed("SELECT id_hash, fired_at FROM outbox_event_id WHERE " + where.text());
            RowReader<IdRow> reader = row -> new IdRow(ByteBuffer.wrap(row.getBytes(1)), row.getLong(2));
            watched(() -> jdbc.query(sql, reader, where.values())).forEach(missing::remove);
        }
        return Set.copyOf(missing.values());
    }

    /**
     * Limits the wait. Events that a handler fired are written during the commit, when its timeout no longer applies.
     */
    private <T> T watched(Supplier<T> statements) {
        return jdbc.transactions().watchSeparately(statements);
    }
}
