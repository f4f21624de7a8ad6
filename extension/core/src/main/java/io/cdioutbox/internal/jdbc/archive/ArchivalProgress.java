package io.cdioutbox.internal.jdbc.archive;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import java.util.List;
import java.util.function.Supplier;

/** The one row in which the nodes share how far archival has come, so that its schedule outlives each of them. */
public final class ArchivalProgress {
    private static final Sql READ = Sql.plain("SELECT succeeded_at, caught_up_at FROM outbox_archival WHERE id = 1");
    private static final Sql BEGIN =
            Sql.locking("INSERT INTO outbox_archival (id, succeeded_at, caught_up_at) VALUES (1, ?, 0) {IF_ABSENT}");
    private static final Sql WRITE =
            Sql.locking("UPDATE outbox_archival {BY_KEY} SET succeeded_at = ?, caught_up_at = ? WHERE id = 1");

    private final Supplier<Jdbc> prepared;

    public ArchivalProgress(Supplier<Jdbc> prepared) {
        this.prepared = prepared;
    }

    /** The first call on a database counts as a success: archival is overdue from then on, should it never work. */
    public Times read(long now) {
        Jdbc jdbc = prepared.get();
        List<Times> stored = jdbc.query(READ, row -> new Times(row.getLong(1), row.getLong(2)));
        if (!stored.isEmpty()) {
            return stored.get(0);
        }
        jdbc.insertIfAbsent(BEGIN, now);
        return new Times(now, 0);
    }

    public void write(Times times) {
        prepared.get().update(WRITE, times.succeededAt(), times.caughtUpAt());
    }

    /**
     * Milliseconds since the epoch.
     *
     * @param succeededAt when a run last ended well, or got through a batch of its backlog
     * @param caughtUpAt when the last run began that left nothing to do
     */
    public record Times(long succeededAt, long caughtUpAt) {}
}
