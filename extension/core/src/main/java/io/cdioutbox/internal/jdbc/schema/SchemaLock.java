package io.cdioutbox.internal.jdbc.schema;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.util.UUID;

/**
 * Lets one node at a time migrate. The lock is a row that expires. A session lock does not work through a pooler, and
 * on most databases a transaction lock ends with the first DDL statement.
 */
final class SchemaLock {
    private static final long EXPIRY_MILLIS = 15_000;
    private static final long PAUSE_MILLIS = 100;

    private static final Sql HOLDERS = Sql.plain("SELECT expires_at - {NOW} FROM outbox_schema_lock");
    private static final Sql INSERT =
            Sql.locking("INSERT INTO outbox_schema_lock (id, holder, expires_at) VALUES (1, ?, {NOW} + ?) {IF_ABSENT}");
    private static final Sql TAKE_OVER = Sql.locking(
            "UPDATE outbox_schema_lock SET holder = ?, expires_at = {NOW} + ? WHERE id = 1 AND expires_at <= {NOW}");
    private static final Sql RENEW =
            Sql.locking("UPDATE outbox_schema_lock SET expires_at = {NOW} + ? WHERE id = 1 AND holder = ?");
    private static final Sql RELEASE =
            Sql.locking("UPDATE outbox_schema_lock SET expires_at = 0 WHERE id = 1 AND holder = ?");

    private final Jdbc jdbc;
    private final String holder = UUID.randomUUID().toString();

    /** Nodes may race to create the lock's own table, so an error counts only if the table is still missing. */
    SchemaLock(Jdbc jdbc, Runnable createTable) {
        this.jdbc = jdbc;
        try {
            createTable.run();
        } catch (StoreException lostOrRefused) {
            try {
                jdbc.numbers(HOLDERS);
            } catch (StoreException stillMissing) {
                throw lostOrRefused;
            }
        }
    }

    /** Runs the work if the lock can be taken. Otherwise it waits a moment, so that the caller can try again. */
    void tryWith(Runnable work) {
        if (!acquire()) {
            pause();
            return;
        }
        try {
            work.run();
        } finally {
            jdbc.update(RELEASE, holder);
        }
    }

    /** Returns whether this node still holds the lock. */
    boolean renew() {
        return jdbc.update(RENEW, EXPIRY_MILLIS, holder) == 1;
    }

    private boolean acquire() {
        try {
            return jdbc.numbers(HOLDERS).isEmpty()
                    ? jdbc.insertIfAbsent(INSERT, holder, EXPIRY_MILLIS)
                    : jdbc.update(TAKE_OVER, holder, EXPIRY_MILLIS) == 1;
        } catch (StoreException e) {
            if (e.kind() != Kind.CONTENDED) {
                throw e;
            }
            return false;
        }
    }

    private static void pause() {
        try {
            Thread.sleep(PAUSE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(Kind.UNREACHABLE, "Interrupted while another node migrated the tables", e);
        }
    }
}
