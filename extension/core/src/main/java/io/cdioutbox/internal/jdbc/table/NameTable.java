package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlRunner.RowReader;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.name.NameStore;
import io.cdioutbox.internal.store.name.NamedCopy;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The table that says where the events with a name are waiting, so that none has to be searched for. */
public final class NameTable implements NameStore {
    private static final Sql READ = Sql.indexed("SELECT copies FROM outbox_name WHERE name_hash = ?");
    private static final Sql SAVE = Sql.locking("UPDATE outbox_name {BY_KEY} SET copies = ? WHERE name_hash = ?");
    private static final Sql FORGET = Sql.locking("DELETE {TARGET} FROM outbox_name {BY_KEY} WHERE name_hash = ?");
    private static final Sql DELETE_ROW = Sql.locking(DeliveryTable.DELETE + " WHERE {ROW}");
    private static final Sql SEARCH =
            Sql.scanning("SELECT lane, id, due_at FROM outbox_delivery WHERE queue = ? AND delivery_id = ?");

    private final Jdbc jdbc;
    private final Sql.Access locking;

    /** {@code locking} is {@code FENCED} for the relay's transactions, and {@code LOCKING} for those of a user. */
    public NameTable(Jdbc jdbc, Sql.Access locking) {
        this.jdbc = jdbc;
        this.locking = locking;
    }

    /** The hashes of an event's name, one for each name of its type. */
    public static List<String> hashes(List<String> typeNames, String name) {
        return typeNames.stream()
                .distinct()
                .map(type -> HexFormat.of().formatHex(EventIdTable.hash(type, name)))
                .toList();
    }

    @Override
    public <T> T atomically(Supplier<T> work) {
        return jdbc.atomically(work);
    }

    @Override
    public String read(String hash) {
        return jdbc.first(READ, row -> StoredText.read(row, 1), (Object) bytes(hash))
                .orElse("");
    }

    @Override
    public String lock(String hash) {
        return jdbc.dialect().lockName(jdbc, bytes(hash), locking);
    }

    @Override
    public void save(String hash, String copies) {
        if (copies.isEmpty()) {
            jdbc.update(FORGET, (Object) bytes(hash));
        } else {
            jdbc.update(SAVE, copies, bytes(hash));
        }
    }

    /**
     * {@code retryNow} changes a parked row's lane without locking its name, so that lane is tried too. The search is
     * for a row that a node of release 1.0.0 has moved, since that knows no names.
     */
    @Override
    public boolean delete(NamedCopy copy) {
        if (delete(key(copy, copy.lane(), copy.id())) || delete(key(copy, Lanes.parkedUntil(0), copy.id()))) {
            return true;
        }
        var tried = new HashSet<RowKey>();
        for (Optional<RowKey> found = search(copy); found.filter(tried::add).isPresent(); found = search(copy)) {
            if (delete(found.get())) {
                return true;
            }
        }
        return false;
    }

    private boolean delete(RowKey row) {
        return jdbc.update(DELETE_ROW, jdbc.dialect().key(row)) == 1;
    }

    private Optional<RowKey> search(NamedCopy copy) {
        record Found(long lane, long id, long dueAt) {}
        RowReader<Found> reader = row -> new Found(row.getLong(1), row.getLong(2), row.getLong(3));
        return jdbc.first(SEARCH, reader, copy.queue(), copy.deliveryId())
                .filter(found -> copy.isRow(found.id(), found.dueAt()))
                .map(found -> key(copy, found.lane(), found.id()));
    }

    private static RowKey key(NamedCopy copy, long lane, long id) {
        return new RowKey(copy.queue(), lane, id, copy.deliveryId(), 0);
    }

    private static byte[] bytes(String hash) {
        return HexFormat.of().parseHex(hash);
    }
}
