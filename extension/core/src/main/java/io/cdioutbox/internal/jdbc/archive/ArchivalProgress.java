package io.cdioutbox.internal.jdbc.archive;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;

/** The row in which the nodes record how far archival has come, so that its schedule survives their restarts. */
public final class ArchivalProgress {
    private static final Sql READ = Sql.plain("SELECT succeeded_at, caught_up_at FROM outbox_archival WHERE id = 1");
    private static final Sql BEGIN =
            Sql.locking("INSERT INTO outbox_archival (id, succeeded_at, caught_up_at) VALUES (1, ?, 0) {IF_ABSENT}");
    private static final Sql WRITE =
            Sql.locking("UPDATE outbox_archival {BY_KEY} SET succeeded_at = ?, caught_up_at = ? WHERE id = 1");

    private final Jdbc jdbc;

    public ArchivalProgress(Jdbc jdbc) {
        this.jdbc = jdbc;
    }

    /** The first call on a database counts as a success, so that an archival that never works still becomes overdue. */
    public Times read(long now) {
        return jdbc.first(READ, row -> new Times(row.getLong(1), row.getLong(2)))
                .orElseGet(() -> {
                    jdbc.insertIfAbsent(BEGIN, now);
                    return new Times(now, 0);
                });
    }

    public void write(Times times) {
        jdbc.update(WRITE, times.succeededAt(), times.caughtUpAt());
    }

    /**
     * Milliseconds since the epoch.
     *
     * @param succeededAt when a run last succeeded, or finished one batch of many
     * @param caughtUpAt when the last run began that left nothing to do
     */
    public record Times(long succeededAt, long caughtUpAt) {}
}
