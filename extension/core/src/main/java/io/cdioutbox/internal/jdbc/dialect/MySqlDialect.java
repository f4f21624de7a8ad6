package io.cdioutbox.internal.jdbc.dialect;

import static java.util.stream.Collectors.toMap;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * MySQL and MariaDB. At REPEATABLE READ, a write locks every row and gap that it looks at. The planner would scan a
 * table that is nearly empty, and that deadlocks with inserts. So each write is forced to use the primary key.
 */
final class MySqlDialect extends Dialect {

    // IGNORE, because MariaDB's driver logs every error. It would hide other errors too, but these values cause none.
    private static final Sql CLAIM_EVENT_ID =
            Sql.plain("INSERT IGNORE INTO outbox_event_id (id_hash, fired_at) VALUES (?, ?)");

    private static final Sql MARK = Sql.plain("SAVEPOINT cdioutbox");
    private static final Sql UNMARK = Sql.plain("RELEASE SAVEPOINT cdioutbox");
    private static final int NO_SUCH_SAVEPOINT = 1305;

    private static final Sql VARIABLES = Sql.plain("""
            SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'wsrep_on', 'wsrep_provider',
                'group_replication_single_primary_mode', 'group_replication_group_name')""");
    private static final Pattern REUSES_IDS_AFTER_RESTART = Pattern.compile("5\\.|10\\.[012]\\..*MariaDB");

    private final MySqlSessions sessions = new MySqlSessions();

    MySqlDialect() {
        // UNIX_TIMESTAMP would go through the session's zone, where an hour occurs twice each autumn.
        super("mysql", "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(3)) DIV 1000)");
    }

    @Override
    public Sql claimEventId() {
        return CLAIM_EVENT_ID;
    }

    @Override
    public Optional<Sql> claimEventIds(int count) {
        return Optional.of(Sql.locking("INSERT IGNORE " + intoEventIds(count)));
    }

    /**
     * A lock on a missing row would cover its gap, and a failed insert would take a shared lock. Either deadlocks with
     * another transaction that does the same, so the upsert comes first.
     */
    @Override
    public String lockName(SqlRunner jdbc, byte[] hash, Sql.Access access) {
        jdbc.update(new Sql(INSERT_NAME + " ON DUPLICATE KEY UPDATE copies = copies", access), (Object) hash);
        return readName(
                jdbc, new Sql("SELECT copies FROM outbox_name {BY_KEY} WHERE name_hash = ? FOR UPDATE", access), hash);
    }

    @Override
    public String databaseIdentity() {
        return MySqlSessions.SERVER_IDENTITY;
    }

    @Override
    public Optional<Sql> schemasWithTables() {
        return Optional.of(Sql.plain("""
                SELECT CONCAT('`', REPLACE(table_schema, '`', '``'), '`'), table_schema = DATABASE()
                FROM information_schema.tables WHERE table_name = 'outbox_delivery'"""));
    }

    @Override
    public void verify(SqlRunner jdbc) {
        requireOrder(jdbc.query(VARIABLES, row -> Map.entry(row.getString(1), StoredText.read(row, 2))).stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (first, last) -> last)));
        sessions.recordServer(jdbc);
    }

    /** Order needs one writer, whose ids rise and survive a restart. */
    static void requireOrder(Map<String, String> variables) {
        String version = variables.getOrDefault("version", "");
        if (version.contains("TiDB")) {
            throw cannotKeepOrder("TiDB", "MySQL itself");
        }
        if (REUSES_IDS_AFTER_RESTART.matcher(version).lookingAt()) {
            throw cannotKeepOrder("version " + version, "MySQL 8.0, MariaDB 10.6 or later");
        }
        if ("ON".equals(variables.get("wsrep_on")) && !"none".equals(variables.get("wsrep_provider"))) {
            throw cannotKeepOrder("a node of a Galera cluster", "one primary with replicas");
        }
        if ("OFF".equals(variables.get("group_replication_single_primary_mode"))
                && !variables.getOrDefault("group_replication_group_name", "").isEmpty()) {
            throw cannotKeepOrder("in a group with many primaries", "group_replication_single_primary_mode=ON");
        }
    }

    @Override
    public void endSession(SqlRunner jdbc, long id, Duration unansweredFor) {
        sessions.end(jdbc, id, unansweredFor);
    }

    @Override
    public void recordServer(SqlRunner jdbc) {
        sessions.recordServer(jdbc);
    }

    @Override
    public Duration lockWait(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet seconds = statement.executeQuery("SELECT @@innodb_lock_wait_timeout")) {
            seconds.next();
            return Duration.ofSeconds(seconds.getLong(1));
        }
    }

    @Override
    public boolean writesIgnoreSnapshot() {
        return true;
    }

    /** A sort compares only the first {@code max_sort_length} bytes. */
    @Override
    public boolean groupsByLongText() {
        return false;
    }

    @Override
    String textOf(SqlPlaceholder placeholder) {
        return switch (placeholder) {
            case LIMIT -> "LIMIT ?";
            case BY_LANE -> "FORCE INDEX (by_lane)";
            case BY_KEY -> "t FORCE INDEX (PRIMARY)";
            case TARGET -> "t";
            default -> super.textOf(placeholder);
        };
    }

    /** A savepoint ends with its transaction, and unlike a row it writes and locks nothing. */
    @Override
    public Optional<BooleanSupplier> markWithoutRow(SqlRunner jdbc) {
        jdbc.update(MARK);
        return Optional.of(() -> {
            try {
                jdbc.update(UNMARK);
                return true;
            } catch (StoreException e) {
                if (e.getCause() instanceof SQLException cause && cause.getErrorCode() == NO_SUCH_SAVEPOINT) {
                    return false;
                }
                throw e;
            }
        });
    }

    @Override
    public boolean isDuplicate(SQLException e) {
        return e.getErrorCode() == 1062;
    }

    @Override
    public String concat(String first, String second) {
        return "CONCAT(" + first + ", " + second + ")";
    }

    @Override
    public Kind kindOf(SQLException e) {
        return switch (e.getErrorCode()) {
            case 1205, 1213, 1614, 1020, 1969 -> Kind.CONTENDED; // lock wait, deadlocks, changed row, timeout
            case 1021, 1114, 1290, 1836, 1927 -> Kind.UNREACHABLE; // full, read-only, connection killed
            case 1153 -> Kind.REFUSED; // larger than max_allowed_packet
            default -> super.kindOf(e);
        };
    }

    /** The server searches a list of rows in sorted order, whereas it would try each term of an OR on each row. */
    @Override
    public Clause unchanged(List<RowKey> rows) {
        if (rows.size() == 1) {
            return super.unchanged(rows);
        }
        // The "+ 0" keeps the planner from working out the same ranges of the key a second time.
        return Clause.in("id", rows.stream().map(RowKey::id).toList())
                .and(Clause.inRows(
                        "id + 0, revision, delivery_id",
                        rows,
                        row -> List.of(row.id(), row.revision(), row.deliveryId())));
    }

    /** MySQL's driver sends a batch row by row. */
    @Override
    public void insertAll(SqlRunner jdbc, Table table, List<? extends List<?>> rows) {
        jdbc.update(table.insert(rows.size()), rows);
    }
}
