package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.Outbox;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Commits an operator's change in parts, counts the rows, and reports the progress. One thread uses it, once. */
final class BulkCommitter {
    private final Jdbc jdbc;
    private final Runnable changed;
    private final LongConsumer progress;
    private long count;

    BulkCommitter(Jdbc jdbc, Runnable changed, LongConsumer progress) {
        this.jdbc = jdbc;
        this.changed = changed;
        this.progress = progress;
    }

    /** Runs a part, which returns the rows that it changed. SQLite needs the part to begin with a write. */
    <T> List<T> commit(Supplier<List<T>> part) {
        List<T> done = jdbc.atomically(Jdbc.OBSERVER_IDLE_TIME, () -> {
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

    long count() {
        return count;
    }
}
