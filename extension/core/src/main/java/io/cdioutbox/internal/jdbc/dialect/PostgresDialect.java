package io.cdioutbox.internal.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlArray;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.RowTransfer;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * PostgreSQL, where the delivery table's primary key is its one index.
 *
 * <p>A queue's table is empty most of the time. A plan made then scans or sorts the whole table, and is kept while a
 * million rows arrive. PostgreSQL has no hints, and a pooler forbids settings for the session, so a statement travels
 * with one before it that steers the planner for the transaction. In a transaction that goes on, one after it puts back
 * what was set before, which waits in a setting of the outbox's own. They take one round trip.
 */
public final class PostgresDialect extends Dialect {
    private static final Sql SURVEY = Sql.replanned("""
            WITH RECURSIVE occupied (queue) AS (
                (SELECT queue FROM outbox_delivery ORDER BY queue LIMIT 1)
                UNION ALL
                SELECT (SELECT d.queue FROM outbox_delivery d WHERE d.queue > o.queue ORDER BY d.queue LIMIT 1)
                FROM occupied o WHERE o.queue IS NOT NULL)
            SELECT NULL::text, {NOW}
            UNION ALL SELECT queue, NULL FROM occupied WHERE queue IS NOT NULL
            UNION ALL SELECT queue, held_until FROM outbox_queue_hold""");

    // Before version 17, "lane = ANY" sorts the whole of a deep lane. LATERAL takes the lanes in turn.
    private static final Sql READ_LANES = Sql.indexed(DeliveryTable.SELECT + "\n" + """
            FROM unnest(?::int8[]) AS wanted (number), LATERAL (
                SELECT * FROM outbox_delivery WHERE queue = ? AND lane = wanted.number ORDER BY id LIMIT ?) AS head
            LIMIT ?""");

    // A join could start from the table.
    private static final String EACH_BY_KEY = """
            ctid = ANY (ARRAY(
                SELECT (SELECT d.ctid FROM outbox_delivery d WHERE d.queue = ? AND d.lane = w.lane AND d.id = w.id)
                FROM unnest(?::int8[], ?::int8[]) AS w (lane, id)))""";

    private static final String ALL_IN_RANGE = "queue = ? AND lane = ? AND id BETWEEN ? AND ?";

    // It is tested anew for a row that changes while we wait for it. IS TRUE keeps it a filter, and not a join.
    private static final String UNCHANGED =
            "((id, revision, delivery_id) IN (SELECT * FROM unnest(?::int8[], ?::int4[], ?::text[]))) IS TRUE";

    /** Passing over this many entries of the index costs about as much as looking one up. */
    private static final int IDS_PER_ROW_IN_RANGE = 8;

    /** Arrays let one prepared statement serve any number of rows, and cost more than a few rows are worth. */
    private static final int MAX_LISTED_ROWS = 4;

    private static final String SAVED = "cdioutbox.saved_";

    private final Duration leaseDuration;

    /** A read gives up on a locked table before its connection does, or each try would leave a session waiting. */
    private final String tableWait;

    public PostgresDialect(Duration leaseDuration) {
        tableWait = longestSilence(leaseDuration).minusSeconds(2).toSeconds() + "s";
        this.leaseDuration = leaseDuration;
    }

    @Override
    public String name() {
        return "postgresql";
    }

    @Override
    public String now() {
        return "floor(extract(epoch FROM clock_timestamp()) * 1000)::int8";
    }

    @Override
    public Optional<Sql> wholeSurvey() {
        return Optional.of(SURVEY);
    }

    /** Servers that were cloned from one image have the same identifier. */
    @Override
    public String databaseIdentity() {
        return """
                SELECT system_identifier || '/' || extract(epoch FROM pg_postmaster_start_time()) || '/'
                    || current_database() FROM pg_control_system()""";
    }

    @Override
    public Optional<Sql> schemasWithTables() {
        return Optional.of(Sql.plain("""
                SELECT relnamespace::regnamespace::text, pg_table_is_visible(oid) FROM pg_class
                WHERE relname = lower('outbox_delivery')::name AND relpersistence <> 't'"""));
    }

    /** Both make ids that do not rise across connections. */
    @Override
    public void verify(Jdbc jdbc) {
        String version = jdbc.query(Sql.plain("SELECT version()"), row -> row.getString(1))
                .get(0);
        if (version.contains("-YB-")) {
            throw SqlErrors.cannotKeepOrder("YugabyteDB", "PostgreSQL itself");
        }
        if (version.contains("CockroachDB")) {
            throw SqlErrors.cannotKeepOrder("CockroachDB", "PostgreSQL itself");
        }
    }

    @Override
    public void endSession(Jdbc jdbc, long id, Duration silence) {
        jdbc.update(Sql.plain("""
                SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                WHERE pid = ? AND usename = session_user AND state LIKE 'idle in transaction%'
                    AND state_change < clock_timestamp() - ? * interval '1 millisecond'"""), id, silence.toMillis() / 2);
    }

    @Override
    public String phrase(SqlPlaceholder phrase) {
        return switch (phrase) {
            case LIMIT -> "LIMIT ?";
            case ROW -> "queue = ? AND lane = ? AND id = ? AND delivery_id = ?";
            case IN_SHARDS -> "substr(?, (id % " + Shards.COUNT + ")::int4 + 1, 1) = '1'";
            case IF_ABSENT -> "ON CONFLICT DO NOTHING";
            default -> super.phrase(phrase);
        };
    }

    @Override
    public String render(Sql sql, boolean inTransaction) {
        String statement = expand(sql);
        Map<String, String> settings = new TreeMap<>(settings(sql.access()));
        if (settings.isEmpty()) {
            return statement;
        }
        String set = forEach(settings, name -> setLocal(name, "'" + settings.get(name) + "'"));
        if (!inTransaction) {
            return "SELECT " + set + "; " + statement;
        }
        String before = "SELECT " + forEach(settings, name -> copy(name, SAVED + name)) + ", " + set;
        String restore = forEach(settings, name -> copy(SAVED + name, name));
        return switch (sql.access()) {
            case FENCED -> before + ", " + freeIfFrozen(Duration.ZERO) + "; " + statement + "; SELECT " + restore;
            // Only the commit follows, so there is nothing to save: its triggers get the session's settings.
            case ACKNOWLEDGING ->
                "SELECT " + set + ", " + freeIfFrozen(Duration.ZERO) + "; " + statement + " RETURNING "
                        + forEach(settings, name -> setLocal(name, "NULL"));
            default -> before + "; " + statement + "; SELECT " + restore;
        };
    }

    private static String forEach(Map<String, String> settings, UnaryOperator<String> expression) {
        return settings.keySet().stream().map(expression).collect(joining(", "));
    }

    private static String copy(String from, String to) {
        return setLocal(to, "current_setting('" + from + "')");
    }

    private static String setLocal(String name, String expression) {
        return "set_config('" + name + "', " + expression + ", true)";
    }

    @Override
    public void limitIdleTime(Jdbc jdbc, Duration atLeast) {
        jdbc.update(Sql.plain("SELECT " + freeIfFrozen(atLeast)));
    }

    private String freeIfFrozen(Duration atLeast) {
        long millis = Math.min(Math.max(leaseDuration.toMillis(), atLeast.toMillis()), Integer.MAX_VALUE);
        return setLocal("idle_in_transaction_session_timeout", "'" + millis + "'");
    }

    // A step that is switched off and cannot be avoided looks so costly that it would be compiled: hence no JIT.
    private Map<String, String> settings(Sql.Access access) {
        String lockWait = LOCK_WAIT_SECONDS + "s";
        return switch (access) {
            case PLAIN, MIGRATING, REPLANNED -> Map.of();
            case INDEXED ->
                Map.of("enable_seqscan", "off", "enable_sort", "off", "jit", "off", "lock_timeout", tableWait);
            case SCANNING -> Map.of("plan_cache_mode", "force_custom_plan", "jit", "off", "lock_timeout", tableWait);
            case LOCKING, FENCED, ACKNOWLEDGING -> Map.of("enable_seqscan", "off", "lock_timeout", lockWait);
        };
    }

    @Override
    public boolean skipToResult(Statement statement, boolean firstIsRows, Sql.Access access) throws SQLException {
        boolean travelsAlone =
                access == Sql.Access.PLAIN || access == Sql.Access.MIGRATING || access == Sql.Access.REPLANNED;
        return travelsAlone ? firstIsRows : statement.getMoreResults();
    }

    @Override
    public boolean isDuplicate(SQLException e) {
        return false; // Any error aborts the transaction.
    }

    @Override
    public boolean restartsTransactions() {
        return false;
    }

    @Override
    public Kind kindOf(SQLException e) {
        return switch (String.valueOf(e.getSQLState())) {
            case "55P03", "57014" -> Kind.CONTENDED; // lock timeout, statement timeout
            case "25P03", "25P04", "25006" -> Kind.UNREACHABLE; // the session timed out, or is on a standby
            case "3F000" -> Kind.MISCONFIGURED; // no such schema
            default ->
                switch (SqlErrors.stateClass(e)) {
                    case "53", "57", "58" -> Kind.UNREACHABLE; // out of resources, shutting down, I/O error
                    default -> super.kindOf(e);
                };
        };
    }

    @Override
    public List<?> key(RowKey row) {
        return List.of(row.queue(), row.lane(), row.id(), row.deliveryId());
    }

    @Override
    public int rowsPerStatement() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Clause unchanged(List<RowKey> rows) {
        if (rows.size() == 1) {
            return super.unchanged(rows);
        }
        SqlArray ids = SqlArray.of("int8", rows, RowKey::id);
        RowKey first = rows.get(0);
        LongSummaryStatistics range = rows.stream().mapToLong(RowKey::id).summaryStatistics();
        boolean areNeighbours = range.getMax() - range.getMin() < range.getCount() * IDS_PER_ROW_IN_RANGE
                && rows.stream().allMatch(row -> row.lane() == first.lane());
        Clause found = areNeighbours
                ? Clause.of(ALL_IN_RANGE, first.queue(), first.lane(), range.getMin(), range.getMax())
                : Clause.of(EACH_BY_KEY, first.queue(), SqlArray.of("int8", rows, RowKey::lane), ids);
        SqlArray revisions = SqlArray.of("int4", rows, RowKey::revision);
        return found.and(Clause.of(UNCHANGED, ids, revisions, SqlArray.of("text", rows, RowKey::deliveryId)));
    }

    @Override
    public <T> List<T> changeEach(
            Jdbc jdbc, Clause change, List<T> rows, Function<List<T>, Clause> where, Function<T, String> deliveryId) {
        if (rows.isEmpty()) {
            return rows;
        }
        Clause condition = where.apply(rows);
        Sql sql = Sql.locking(change.text() + " WHERE " + condition.text() + " RETURNING delivery_id");
        Set<String> changed =
                Set.copyOf(jdbc.query(sql, row -> StoredText.read(row, 1), change.values(), condition.values()));
        return rows.stream()
                .filter(row -> changed.contains(deliveryId.apply(row)))
                .toList();
    }

    @Override
    public int move(Jdbc jdbc, RowTransfer move, Clause where) {
        String delete = "DELETE FROM " + move.source() + " WHERE " + where.text();
        Sql sql = Sql.fenced("WITH moved AS (" + delete + " RETURNING *) " + move.insertFrom("moved"));
        return jdbc.update(sql, where.values(), move.own().values());
    }

    /** An array for each column. Ids are drawn as {@code unnest} yields the rows, which is in order. */
    @Override
    public void insertAll(Jdbc jdbc, Table table, List<? extends List<?>> rows) {
        if (rows.size() <= MAX_LISTED_ROWS) {
            jdbc.update(table.insert(rows.size()), rows);
            return;
        }
        var arrays = new ArrayList<SqlArray>();
        for (Table.Column column : table.columns()) {
            int index = arrays.size();
            arrays.add(SqlArray.of(column.type(), rows, row -> row.get(index)));
        }
        String parameters =
                arrays.stream().map(array -> "?::" + array.type() + "[]").collect(joining(", "));
        jdbc.update(Sql.plain(table.insertInto() + " SELECT * FROM unnest(" + parameters + ")"), arrays);
    }

    @Override
    public List<Row> readLanes(Jdbc jdbc, String queue, List<Long> lanes, int limit) {
        return jdbc.query(READ_LANES, DeliveryTable::readRow, new SqlArray("int8", lanes), queue, limit, limit);
    }
}
