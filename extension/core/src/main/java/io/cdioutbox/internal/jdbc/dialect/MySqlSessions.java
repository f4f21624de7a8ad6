package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Ends abandoned sessions on MySQL. Each server counts its sessions from one at each start, so after a failover or a
 * restart the number is a stranger's. Any thread may call it.
 */
public final class MySqlSessions {
    private static final Duration BETWEEN_NOTES = Duration.ofSeconds(5);
    private static final Sql UPTIME = Sql.plain("SHOW GLOBAL STATUS LIKE 'Uptime'");
    private static final Sql IDLE_SESSION = Sql.plain("""
            SELECT id FROM information_schema.processlist
            WHERE id = ? AND command = 'Sleep' AND time >= ? AND LOCATE(CONCAT(user, '@'), USER()) = 1""");

    private final Sql identityQuery;
    private volatile @Nullable Server server;

    public MySqlSessions(Sql identityQuery) {
        this.identityQuery = identityQuery;
    }

    public void noteServer(Jdbc jdbc) {
        Server known = server;
        if (known == null || System.nanoTime() - known.lastSeen() > BETWEEN_NOTES.toNanos()) {
            askServer(jdbc);
        }
    }

    public void end(Jdbc jdbc, long id, Duration silence) {
        long silentSince = System.nanoTime() - silence.toNanos();
        if (askServer(jdbc).firstSeen() - silentSince < 0
                && jdbc.query(UPTIME, row -> row.getLong(2)).get(0) >= silence.toSeconds()
                && !jdbc.numbers(IDLE_SESSION, id, silence.toSeconds() / 2).isEmpty()) {
            jdbc.update(Sql.plain("KILL " + id));
        }
    }

    private Server askServer(Jdbc jdbc) {
        String identity = jdbc.query(identityQuery, row -> String.valueOf(row.getString(1)))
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
