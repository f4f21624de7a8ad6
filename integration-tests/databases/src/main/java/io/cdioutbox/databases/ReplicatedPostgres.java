package io.cdioutbox.databases;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL that can fail over to a streaming standby, behind one address. One thread controls it. */
public final class ReplicatedPostgres implements DatabaseServer {

    private static final Map<String, String> SETTINGS = Map.of("fsync", "off", "wal_keep_size", "256MB");

    private PostgresServer primary = new PostgresServer(SETTINGS);
    private final TcpProxy network = new TcpProxy(primary.port());
    private @Nullable PostgresServer standby;
    private int created;

    /**
     * Starts a standby and lets it catch up. Then it receives nothing more, so that later commits are not on it.
     *
     * @return the port on which it can be read
     */
    public int startLaggingStandby() {
        standby = primary.startStandby();
        TestDatabase replica = standby.database("postgres");
        String written = primary.database("postgres")
                .column("SELECT pg_current_wal_flush_lsn()")
                .get(0);
        await(replica, "SELECT pg_last_wal_replay_lsn() >= '" + written + "'");
        replica.execute("ALTER SYSTEM SET primary_conninfo = ''", "SELECT pg_reload_conf()");
        await(replica, "SELECT COUNT(*) = 0 FROM pg_stat_wal_receiver");
        return standby.port();
    }

    /** Cuts all clients off the primary, and puts the standby in its place. Returns the former, to read and to close. */
    public DatabaseServer promoteStandby() {
        PostgresServer former = primary;
        primary = requireNonNull(standby, "No standby was started");
        standby = null;
        primary.database("postgres").execute("SELECT pg_promote(true, 120)");
        network.cutOverTo(primary.port());
        return former;
    }

    @Override
    public TestDatabase create() {
        return primary.create("test" + ++created).at(network.port());
    }

    @Override
    public int port() {
        return network.port();
    }

    @Override
    public void crash() {
        primary.crash();
    }

    @Override
    public void restart() {
        primary.restart();
    }

    @Override
    public void dropConnections() {
        primary.dropConnections();
    }

    @Override
    public void close() {
        network.close();
        if (standby != null) {
            standby.close();
        }
        primary.close();
    }

    private static void await(TestDatabase database, String condition) {
        long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
        while (!database.column(condition).contains("t")) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("The standby never came to this: " + condition);
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }
}
