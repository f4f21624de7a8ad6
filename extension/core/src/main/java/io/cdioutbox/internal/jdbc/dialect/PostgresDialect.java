package io.cdioutbox.internal.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlArray;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.PreparedStatement;
import java.sql.SQLException;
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
import java.util.stream.IntStream;

/**
 * PostgreSQL, where the delivery table's primary key is its only index.
 *
 * <p>The table is empty most of the time. A plan made then scans or sorts the whole table, and is kept while a million
 * rows arrive. PostgreSQL has no hints, and a pooler forbids session settings. So each statement is sent after another
 * one, which changes the planner's settings for the transaction. If the transaction continues, the old settings are
 * saved under {@code cdioutbox.saved_*}, and a third statement restores them. All of them share one round trip.
 */
final class PostgresDialect extends Dialect {
    private static final Sql SUMMARY = new Sql("""
            WITH RECURSIVE occupied (queue) AS (
                (SELECT queue FROM outbox_delivery ORDER BY queue LIMIT 1)
                UNION ALL
                SELECT (SELECT d.queue FROM outbox_delivery d WHERE d.queue > o.queue ORDER BY d.queue LIMIT 1)
                FROM occupied o WHERE o.queue IS NOT NULL)
            SELECT NULL::text, {NOW}
            UNION ALL SELECT queue, NULL FROM occupied WHERE queue IS NOT NULL
            UNION ALL SELECT queue, held_until FROM outbox_queue_hold""", Sql.Access.REPLANNED);

    // Before version 17, "lane = ANY" sorts all rows of a long lane. LATERAL takes the lanes in turn.
    private static final String FROM_LANES = "\n" + """
            FROM unnest(?::int8[]) AS wanted (number), LATERAL (
                SELECT * FROM outbox_delivery WHERE queue = ? AND lane = wanted.number ORDER BY id LIMIT ?) AS head
            LIMIT ?""";

    // The lanes of all pages are in one array, of which each page names a slice. The shards are null if all are wanted.
    private static final String FROM_PAGES = "\n" + """
            FROM unnest(?::text[], ?::int4[], ?::int4[], ?::int8[], ?::text[], ?::int4[])
                AS page (name, first_lane, last_lane, first_id, shards, size), LATERAL (
                SELECT head.* FROM unnest((?::int8[])[page.first_lane : page.last_lane]) AS wanted (number), LATERAL (
                    SELECT * FROM outbox_delivery WHERE queue = page.name AND lane = wanted.number
                        AND id >= page.first_id
                        AND (page.shards IS NULL OR substr(page.shards, (id %% %d)::int4 + 1, 1) = '1')
                    ORDER BY id LIMIT page.size) AS head
                LIMIT page.size) AS found""".formatted(Shards.COUNT);

    // Subqueries, because the planner could start a join by scanning the table.
    private static final String EACH_BY_KEY = """
            ctid = ANY (ARRAY(
                SELECT (SELECT d.ctid FROM outbox_delivery d WHERE d.queue = ? AND d.lane = w.lane AND d.id = w.id)
                FROM unnest(?::int8[], ?::int8[]) AS w (lane, id)))""";

    private static final String ALL_IN_RANGE = "queue = ? AND lane = ? AND id BETWEEN ? AND ?";

    // PostgreSQL tests this again on a row that changed while it waited for the lock. IS TRUE keeps the planner from
    // turning the filter into a join.
    private static final String UNCHANGED =
            "((id, revision, delivery_id) IN (SELECT * FROM unnest(?::int8[], ?::int4[], ?::text[]))) IS TRUE";

    /** Scanning this many index entries costs about as much as one lookup. */
    private static final int IDS_PER_ROW_IN_RANGE = 8;

    /** With arrays, one prepared statement serves any number of rows. For up to this many, a plain list is faster. */
    private static final int MAX_LISTED_ROWS = 4;

    private static final String SAVED = "cdioutbox.saved_";

    private final Duration leaseDuration;

    /** A read of a locked table must time out before its connection does, or each try would leave a session waiting. */
    private final String tableLockTimeout;

    PostgresDialect(Duration leaseDuration) {
        super("postgresql", "floor(extract(epoch FROM clock_timestamp()) * 1000)::int8");
        tableLockTimeout = networkTimeout(leaseDuration).minusSeconds(2).toSeconds() + "s";
        this.leaseDuration = leaseDuration;
    }

    @Override
    public Optional<Sql> summaryQuery() {
        return Optional.of(SUMMARY);
    }

    /** Servers that were cloned from one image have the same system identifier, so the start time is added. */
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

    /** YugabyteDB and CockroachDB report themselves as PostgreSQL, but their ids do not rise across connections. */
    @Override
    public void verify(SqlRunner jdbc) {
        String version = jdbc.query(Sql.plain("SELECT version()"), row -> row.getString(1))
                .get(0);
        if (version.contains("-YB-")) {
            throw cannotKeepOrder("YugabyteDB", "PostgreSQL itself");
        }
        if (version.contains("CockroachDB")) {
            throw cannotKeepOrder("CockroachDB", "PostgreSQL itself");
        }
    }

    @Override
    public void endSession(SqlRunner jdbc, long id, Duration unansweredFor) {
        jdbc.update(Sql.plain("""
                SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                WHERE pid = ? AND usename = session_user AND state LIKE 'idle in transaction%'
                    AND state_change < clock_timestamp() - ? * interval '1 millisecond'"""), id, unansweredFor.toMillis() / 2);
    }

    @Override
    String textOf(SqlPlaceholder placeholder) {
        return switch (placeholder) {
            case LIMIT -> "LIMIT ?";
            case ROW -> "queue = ? AND lane = ? AND id = ? AND delivery_id = ?";
            case IN_SHARDS -> "substr(?, (id % " + Shards.COUNT + ")::int4 + 1, 1) = '1'";
            case IF_ABSENT -> "ON CONFLICT DO NOTHING";
            default -> super.textOf(placeholder);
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
            case FENCED -> before + ", " + setIdleTimeout(Duration.ZERO) + "; " + statement + "; SELECT " + restore;
            // Only the commit follows, so nothing is saved. Deferred triggers get the session's settings.
            case ACKNOWLEDGING ->
                "SELECT " + set + ", " + setIdleTimeout(Duration.ZERO) + "; " + statement + " RETURNING "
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
    public void limitIdleTime(SqlRunner jdbc, Duration atLeast) {
        jdbc.update(Sql.plain("SELECT " + setIdleTimeout(atLeast)));
    }

    private String setIdleTimeout(Duration atLeast) {
        long millis = Math.min(Math.max(leaseDuration.toMillis(), atLeast.toMillis()), Integer.MAX_VALUE);
        return setLocal("idle_in_transaction_session_timeout", "'" + millis + "'");
    }

    // JIT is off because a disabled plan step that cannot be avoided looks so costly that it would be compiled.
    private Map<String, String> settings(Sql.Access access) {
        String lockWait = LOCK_WAIT_SECONDS + "s";
        return switch (access) {
            case PLAIN, MIGRATING, REPLANNED -> Map.of();
            case INDEXED ->
                Map.of("enable_seqscan", "off", "enable_sort", "off", "jit", "off", "lock_timeout", tableLockTimeout);
            case SCANNING ->
                Map.of("plan_cache_mode", "force_custom_plan", "jit", "off", "lock_timeout", tableLockTimeout);
            case LOCKING, FENCED, ACKNOWLEDGING -> Map.of("enable_seqscan", "off", "lock_timeout", lockWait);
        };
    }

    /** Skips the result of the statement that changed the settings, if there was one. */
    @Override
    public boolean execute(PreparedStatement statement, Sql.Access access) throws SQLException {
        boolean firstIsRows = statement.execute();
        return switch (access) {
            case PLAIN, MIGRATING, REPLANNED -> firstIsRows;
            default -> statement.getMoreResults();
        };
    }

    /** Any error aborts the transaction, and every later statement in it fails. */
    @Override
    public boolean restartsTransactions() {
        return false;
    }

    @Override
    public List<String> deliveryKey() {
        return List.of("queue", "lane", "id");
    }

    @Override
    public Clause contains(Clause text, Object part) {
        return Clause.of("strpos(" + text.text() + ", ?) > 0", text.values(), part);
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
    public Optional<Sql> claimEventIds(int count) {
        return Optional.of(Sql.locking("INSERT " + intoEventIds(count) + " {IF_ABSENT}"));
    }

    @Override
    public String lockName(SqlRunner jdbc, byte[] hash, Sql.Access access) {
        String upsert =
                INSERT_NAME + " ON CONFLICT (name_hash) DO UPDATE SET name_hash = EXCLUDED.name_hash RETURNING copies";
        return readName(jdbc, new Sql(upsert, access), hash);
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
        SqlArray ids = SqlArray.of(rows, RowKey::id);
        RowKey first = rows.get(0);
        LongSummaryStatistics range = rows.stream().mapToLong(RowKey::id).summaryStatistics();
        boolean areAdjacent = range.getMax() - range.getMin() < range.getCount() * IDS_PER_ROW_IN_RANGE
                && rows.stream().allMatch(row -> row.lane() == first.lane());
        Clause found = areAdjacent
                ? Clause.of(ALL_IN_RANGE, first.queue(), first.lane(), range.getMin(), range.getMax())
                : Clause.of(EACH_BY_KEY, first.queue(), SqlArray.of(rows, RowKey::lane), ids);
        SqlArray revisions = SqlArray.of(rows, RowKey::revision);
        return found.and(Clause.of(UNCHANGED, ids, revisions, SqlArray.of(rows, RowKey::deliveryId)));
    }

    @Override
    public <T> List<T> changeEach(
            SqlRunner jdbc,
            Clause change,
            List<T> rows,
            Function<List<T>, Clause> where,
            Function<T, String> deliveryId) {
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
    public int move(SqlRunner jdbc, String table, Clause copy, Clause where) {
        String delete = "DELETE FROM " + table + " WHERE " + where.text();
        Sql sql = Sql.fenced("WITH moved AS (" + delete + " RETURNING *) " + copy.text() + " FROM moved");
        return jdbc.update(sql, where.values(), copy.values());
    }

    /** Sends one array for each column. {@code unnest} yields the rows in order, so their ids rise in order. */
    @Override
    public void insertAll(SqlRunner jdbc, Table table, List<? extends List<?>> rows) {
        if (rows.size() <= MAX_LISTED_ROWS) {
            jdbc.update(table.insert(rows.size()), rows);
            return;
        }
        List<SqlArray> arrays = IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> SqlArray.of(rows, row -> row.get(column)))
                .toList();
        String parameters =
                arrays.stream().map(array -> "?::" + array.type() + "[]").collect(joining(", "));
        jdbc.update(Sql.plain(table.insertInto() + " SELECT * FROM unnest(" + parameters + ")"), arrays);
    }

    @Override
    public Clause fromLanes(String queue, List<Long> lanes, int limit) {
        return Clause.of(FROM_LANES, new SqlArray(lanes), queue, limit, limit);
    }

    @Override
    public Optional<Function<List<QueuePage>, Clause>> fromPages() {
        return Optional.of(PostgresDialect::fromPages);
    }

    private static Clause fromPages(List<QueuePage> pages) {
        var lanes = new ArrayList<Long>();
        var firstLanes = new ArrayList<Integer>();
        var lastLanes = new ArrayList<Integer>();
        for (QueuePage page : pages) {
            firstLanes.add(lanes.size() + 1);
            lanes.addAll(page.lanes());
            lastLanes.add(lanes.size());
        }
        return Clause.of(
                FROM_PAGES,
                SqlArray.of(pages, QueuePage::queue),
                new SqlArray(firstLanes),
                new SqlArray(lastLanes),
                SqlArray.of(pages, QueuePage::firstId),
                SqlArray.of(
                        pages,
                        page -> page.shards().equals(Shards.ALL)
                                ? null
                                : page.shards().asDigits()),
                SqlArray.of(pages, QueuePage::limit),
                new SqlArray(lanes));
    }
}
