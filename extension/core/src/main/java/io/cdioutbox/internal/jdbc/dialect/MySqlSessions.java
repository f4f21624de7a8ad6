package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Ends abandoned sessions on MySQL. A server numbers its sessions from one at each start, so after a failover or a
 * restart the same id belongs to another session, which must be left alone. Any thread may call it.
 */
final class MySqlSessions {
    static final String SERVER_IDENTITY = "SELECT CONCAT(@@hostname, ':', @@port, ':', @@server_id, ':', @@datadir)";

    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);
    private static final Sql UPTIME = Sql.plain("SHOW GLOBAL STATUS LIKE 'Uptime'");
    private static final Sql IDLE_SESSION = Sql.plain("""
            SELECT id FROM information_schema.processlist
            WHERE id = ? AND command = 'Sleep' AND time >= ? AND LOCATE(CONCAT(user, '@'), USER()) = 1""");

    private volatile @Nullable Server server;

    void recordServer(SqlRunner jdbc) {
        Server known = server;
        if (known == null || System.nanoTime() - known.lastSeen() > CHECK_INTERVAL.toNanos()) {
            identifyServer(jdbc);
        }
    }

    void end(SqlRunner jdbc, long id, Duration unansweredFor) {
        long unansweredSince = System.nanoTime() - unansweredFor.toNanos();
        if (identifyServer(jdbc).firstSeen() - unansweredSince < 0
                && jdbc.query(UPTIME, row -> row.getLong(2)).get(0) >= unansweredFor.toSeconds()
                && !jdbc.numbers(IDLE_SESSION, id, unansweredFor.toSeconds() / 2)
                        .isEmpty()) {
            jdbc.update(Sql.plain("KILL " + id));
        }
    }

    private Server identifyServer(SqlRunner jdbc) {
        String identity = jdbc.query(Sql.plain(SERVER_IDENTITY), row -> String.valueOf(row.getString(1)))
                .get(0);
        long now = System.nanoTime();
        Server known = server;
        var seen =
                new Server(identity, known != null && known.identity().equals(identity) ? known.firstSeen() : now, now);
        server = seen;
        return seen;
    }

    private record Server(String identity, long firstSeen, long lastSeen) {}
}
