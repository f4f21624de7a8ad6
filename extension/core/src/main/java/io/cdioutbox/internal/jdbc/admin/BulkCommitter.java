package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.Outbox;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Commits an operator's change in parts, counts them, and tells the caller of each. One thread uses it, once. */
public final class BulkCommitter {
    private final Jdbc jdbc;
    private final Runnable changed;
    private final LongConsumer progress;
    private long count;

    public BulkCommitter(Jdbc jdbc, Runnable changed, LongConsumer progress) {
        this.jdbc = jdbc;
        this.changed = changed;
        this.progress = progress;
    }

    /** Runs a part, which returns the rows that it changed. It must begin with a write, as SQLite needs. */
    public <T> List<T> commit(Supplier<List<T>> part) {
        List<T> done = jdbc.atomically(Jdbc.FOR_OBSERVERS, () -> {
            List<T> rows = part.get();
            if (!rows.isEmpty() && progress instanceof Outbox.Progress inTransaction) {
                inTransaction.beforeCommit(rows.size());
            }
            return rows;
        });
        if (!done.isEmpty()) {
            count += done.size();
            changed.run();
            progress.accept(count);
        }
        return done;
    }

    public long count() {
        return count;
    }
}
