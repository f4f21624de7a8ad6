package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.store.name.NameStore;
import io.cdioutbox.internal.store.name.NamedCopy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The table of names in a {@link SimulatedDatabase}. A transaction does not see its own writes, and needs none. */
final class SimulatedNames implements NameStore {
    final Map<String, String> copies = new HashMap<>();

    private final SimulatedDatabase database;

    SimulatedNames(SimulatedDatabase database) {
        this.database = database;
    }

    @Override
    public <T> T atomically(Supplier<T> work) {
        if (database.current != null) {
            return work.get();
        }
        SimulatedDatabase.Transaction own = database.new Transaction();
        database.current = own;
        try {
            T result = work.get();
            database.current = null;
            own.end(true);
            return result;
        } finally {
            database.current = null;
            own.end(false);
        }
    }

    @Override
    public String read(String hash) {
        return copies.getOrDefault(hash, "");
    }

    @Override
    public String lock(String hash) {
        database.lock(hash);
        return read(hash);
    }

    @Override
    public void save(String hash, String text) {
        database.current.changes.add(() -> copies.put(hash, text));
    }

    @Override
    public boolean delete(NamedCopy copy) {
        return database.withdraw(copy.deliveryId());
    }
}
