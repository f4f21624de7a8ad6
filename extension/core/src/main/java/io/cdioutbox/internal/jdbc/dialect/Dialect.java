package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What differs between databases. The defaults are standard SQL, for a delivery table whose primary key is its id. A
 * list of rows is from one queue, and no longer than {@link #rowsPerStatement}. Each {@code Database} has its own
 * instance.
 */
public abstract class Dialect {
    /** How long a statement waits for a row that another transaction has locked. */
    public static final int LOCK_WAIT_SECONDS = 5;

    static final String INSERT_NAME = "INSERT INTO outbox_name (name_hash) VALUES (?)";
    static final String SELECT_NAME = "SELECT copies FROM outbox_name WHERE name_hash = ?";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([A-Z_]+)}");
    private static final Sql CLAIM_EVENT_ID =
            Sql.plain("INSERT INTO outbox_event_id (id_hash, fired_at) VALUES (?, ?) {IF_ABSENT}");

    private final String name;
    private final String now;

    /** {@code now} is the text of {@link SqlPlaceholder#NOW}. */
    Dialect(String name, String now) {
        this.name = name;
        this.now = now;
    }

    /** How long to wait for the database's answer: three leases, at most 30 seconds, and longer than a lock wait. */
    public static Duration networkTimeout(Duration leaseDuration) {
        long threeLeases = leaseDuration.multipliedBy(3).toSeconds();
        return Duration.ofSeconds(Math.max(LOCK_WAIT_SECONDS + 3, Math.min(30, threeLeases)));
    }

    static StoreException cannotKeepOrder(String database, String remedy) {
        return SqlErrors.misconfigured("The outbox's database is " + database + ". Order needs one server that takes"
                + " all writes, and whose ids rise across connections and restarts. Use " + remedy + ".");
    }

    /** The value of {@code outbox.dialect}, and the directory of the schema files. */
    public final String name() {
        return name;
    }

    /** A query for a text that is the same on two connections only if the same full names mean the same tables. */
    public abstract String databaseIdentity();

    /**
     * A query for each schema that has a delivery table: its quoted name, and whether it is the default for that table.
     */
    public Optional<Sql> schemasWithTables() {
        return Optional.empty();
    }

    /** The poll's summary as one statement, on a database that is sure to skip from queue to queue in the index. */
    public Optional<Sql> summaryQuery() {
        return Optional.empty();
    }

    /** Throws if the database is set up in a way that would break a guarantee. */
    public void verify(SqlRunner jdbc) {}

    /** Throws if the isolation level of the data source's connections would break a guarantee. */
    public void verifyIsolation(int level) {}

    /** How long the database lets a statement wait for a lock. It may be longer than the {@link #networkTimeout}. */
    public Duration lockWait(Connection connection) throws SQLException {
        return Duration.ofSeconds(LOCK_WAIT_SECONDS);
    }

    /**
     * Ends a session whose connection was closed without the database noticing. Session ids are reused, so the session
     * must have been idle for at least half of {@code unansweredFor}.
     */
    public void endSession(SqlRunner jdbc, long id, Duration unansweredFor) {}

    /** Each poll calls this, for a dialect that must know how long it has been connected to the same server. */
    public void recordServer(SqlRunner jdbc) {}

    /** Whether a transaction's writes see the latest rows, while its queries without FOR UPDATE see a snapshot. */
    public boolean writesIgnoreSnapshot() {
        return false;
    }

    /** Whether GROUP BY takes a text of any length, and compares all of it. */
    public boolean groupsByLongText() {
        return true;
    }

    String textOf(SqlPlaceholder placeholder) {
        return switch (placeholder) {
            case NOW -> now;
            case LIMIT -> "FETCH FIRST ? ROWS ONLY";
            case LANE_ORDER -> "queue, lane, id";
            case ID_ORDER -> "delivery_id";
            case ROW -> "id = ? AND delivery_id = ?";
            case IN_SHARDS -> "SUBSTR(?, MOD(id, " + Shards.COUNT + ") + 1, 1) = '1'";
            case TRACE_HASH -> "RIGHT(last_trace, 32)";
            case HAS_KEY -> "event_key = ?";
            case BY_LANE, BY_KEY, TARGET, IF_ABSENT -> "";
        };
    }

    /** Replaces the placeholders. */
    public final String expand(Sql sql) {
        return PLACEHOLDER
                .matcher(sql.text())
                .replaceAll(match -> Matcher.quoteReplacement(textOf(SqlPlaceholder.valueOf(match.group(1)))));
    }

    /** The text to send: the expanded statement, and whatever the dialect adds to it. */
    public String render(Sql sql, boolean inTransaction) {
        return expand(sql);
    }

    /** Runs what {@link #render} returned, and returns whether the statement's result is a result set. */
    public boolean execute(PreparedStatement statement, Sql.Access access) throws SQLException {
        if (access.takesLocks() && !limitsLockWaits()) {
            statement.setQueryTimeout(LOCK_WAIT_SECONDS);
        }
        return statement.execute();
    }

    /**
     * Whether the database ends a long wait for a lock by itself. A query timeout is the last resort: with MySQL's
     * driver it starts a thread that outlives the application, and on H2 it stays set for the session.
     */
    boolean limitsLockWaits() {
        return true;
    }

    public Kind kindOf(SQLException e) {
        return SqlErrors.standardKind(e);
    }

    /** Whether a statement failed because its row or its table exists already, and left its transaction usable. */
    public boolean isDuplicate(SQLException e) {
        return false;
    }

    /** Whether a connection may silently continue in a new transaction after an error has rolled back the old one. */
    public boolean restartsTransactions() {
        return true;
    }

    /** Does what {@link RowStore#markTransaction} asks without writing a row. Empty if a row is the only way. */
    public Optional<BooleanSupplier> markWithoutRow(SqlRunner jdbc) {
        return restartsTransactions() ? Optional.empty() : Optional.of(() -> true);
    }

    /** Has the database end the outbox's current transaction, and so free its locks, if this node freezes. */
    public void limitIdleTime(SqlRunner jdbc, Duration atLeast) {}

    public Sql claimEventId() {
        return CLAIM_EVENT_ID;
    }

    /** As {@link #claimEventId} for several ids, where the statement skips those that exist and counts the others. */
    public Optional<Sql> claimEventIds(int count) {
        return Optional.empty();
    }

    static String intoEventIds(int count) {
        return "INTO outbox_event_id (id_hash, fired_at) VALUES (?, ?)" + ", (?, ?)".repeat(count - 1);
    }

    /** Locks a row of the table of names, which it inserts if need be, and returns its latest {@code copies}. */
    public String lockName(SqlRunner jdbc, byte[] hash, Sql.Access access) {
        Sql lock = new Sql("UPDATE outbox_name SET copies = copies WHERE name_hash = ?", access);
        while (!jdbc.insertIfAbsent(new Sql(INSERT_NAME + " {IF_ABSENT}", access), (Object) hash)) {
            if (jdbc.update(lock, (Object) hash) == 1) {
                return readName(jdbc, new Sql(SELECT_NAME, access), hash);
            }
        }
        return "";
    }

    static String readName(SqlRunner jdbc, Sql query, byte[] hash) {
        return jdbc.query(query, row -> StoredText.read(row, 1), (Object) hash).get(0);
    }

    /** The values for {@link SqlPlaceholder#ROW}. */
    public List<?> key(RowKey row) {
        return List.of(row.id(), row.deliveryId());
    }

    public int rowsPerStatement() {
        return Clause.MAX_LIST;
    }

    /** The condition that finds those of the rows that still have their revisions. The list is not empty. */
    public Clause unchanged(List<RowKey> rows) {
        String condition = "{ROW} AND revision = ?";
        if (rows.size() == 1) {
            return Clause.of(condition, key(rows.get(0)), rows.get(0).revision());
        }
        return Clause.in("id", rows.stream().map(RowKey::id).toList())
                .and(Clause.anyOf(condition, rows, row -> List.of(key(row), row.revision())));
    }

    /**
     * Applies {@link SqlRunner#change} to rows of events, and returns those that it changed. Not every driver counts
     * the rows of a batch, so each row gets its own statement.
     */
    public <T> List<T> changeEach(
            SqlRunner jdbc,
            Clause change,
            List<T> rows,
            Function<List<T>, Clause> where,
            Function<T, String> deliveryId) {
        var changed = new ArrayList<T>();
        for (T row : rows) {
            if (jdbc.change(change, where.apply(List.of(row))) == 1) {
                changed.add(row);
            }
        }
        return changed;
    }

    /**
     * Moves the matching rows to another table, and returns their number. It locks them first, so that the copy and the
     * delete find the same rows. No other row may start to match meanwhile.
     *
     * @param copy an INSERT ... SELECT, up to its FROM
     */
    public int move(SqlRunner jdbc, String table, Clause copy, Clause where) {
        String source = table + " {BY_KEY}";
        return jdbc.atomically(() -> {
            jdbc.change(Clause.of("UPDATE " + source + " SET attempts = attempts"), where);
            jdbc.change(new Clause(copy.text() + " FROM " + source, copy.values()), where);
            return jdbc.change(Clause.of("DELETE {TARGET} FROM " + source), where);
        });
    }

    /** Inserts a chunk of at least one row, in order. The caller has a transaction. */
    public void insertAll(SqlRunner jdbc, Table table, List<? extends List<?>> rows) {
        jdbc.batch(table.insert(1), rows);
    }

    /** The columns of the delivery table's primary key. */
    public List<String> deliveryKey() {
        return List.of("id");
    }

    /** The expression that joins two texts. */
    public String concat(String first, String second) {
        return "(" + first + " || " + second + ")";
    }

    /** The condition that a text of any length contains {@code part}, with the same case. */
    public Clause contains(Clause text, Object part) {
        return Clause.of("INSTR(" + text.text() + ", ?) > 0", text.values(), part);
    }

    public int lanesPerQuery() {
        return Clause.MAX_LIST;
    }

    /** Makes the query, from its FROM on, for the pages of several queues, where one prepared statement can do that. */
    public Optional<Function<List<QueuePage>, Clause>> fromPages() {
        return Optional.empty();
    }

    /** The query, from its FROM on, for the first rows of these lanes, by lane and then id. */
    public Clause fromLanes(String queue, List<Long> lanes, int limit) {
        Clause wanted = Clause.in("lane", lanes);
        String from = " FROM outbox_delivery {BY_LANE} WHERE queue = ? AND " + wanted.text();
        return Clause.of(from + " ORDER BY {LANE_ORDER} {LIMIT}", queue, wanted.values(), limit);
    }
}
