package io.cdioutbox.databases;

import java.util.Map;

/**
 * A source of empty databases of one make. Servers listen on a free port of the loopback address, and all data is
 * deleted on {@link #close}, or else when the JVM ends.
 *
 * <pre>{@code
 * try (DatabaseServer postgres = Databases.postgres()) {
 *     TestDatabase database = postgres.create();
 * }
 * }</pre>
 */
public interface Databases extends AutoCloseable {

    /** Starts a PostgreSQL that does not wait for the disk. What it has committed still survives a crash. */
    static DatabaseServer postgres() {
        return new PostgresServer(Map.of("fsync", "off", "full_page_writes", "off"));
    }

    /** Starts a PostgreSQL that waits for the disk as one in production does, for benchmarks. */
    static DatabaseServer durablePostgres() {
        return new PostgresServer(Map.of("fsync", "on"));
    }

    /** Starts the {@code postgres} on the PATH. A test that calls this carries the tag "services". */
    static DatabaseServer installedPostgres() {
        return new PostgresServer(Map.of("fsync", "off"), InstalledPostgres.ON_THE_PATH, data -> {});
    }

    /** Starts a PostgreSQL behind the {@code pgbouncer} on the PATH. A test that calls this carries the tag "services". */
    static Databases pgbouncer() {
        return new PgBouncer();
    }

    static DatabaseServer mariadb() {
        return MySqlServer.mariadb();
    }

    /** Starts the {@code mysqld} on the PATH. A test that calls this carries the tag "services". */
    static DatabaseServer mysql() {
        return MySqlServer.mysql();
    }

    /** H2 files, for one JVM at a time. */
    static Databases h2() {
        return new DatabaseFiles("jdbc:h2:file:%s;DB_CLOSE_DELAY=-1", "SHUTDOWN");
    }

    /** SQLite files, set up so that writers wait for one another. */
    static Databases sqlite() {
        return new DatabaseFiles("jdbc:sqlite:%s.db?journal_mode=WAL&synchronous=OFF&busy_timeout=10000");
    }

    /** Makes a new, empty database. */
    TestDatabase create();

    @Override
    void close();
}
