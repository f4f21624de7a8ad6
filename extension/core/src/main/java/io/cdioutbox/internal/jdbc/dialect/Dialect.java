package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.RowTransfer;
import io.cdioutbox.internal.jdbc.table.SummaryQuery;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What differs between databases. The defaults are standard SQL, for a delivery table whose primary key is its id.
 * Lists of rows are of one queue, never empty, and no longer than {@link #rowsPerStatement}.
 */
public abstract class Dialect {
    /** How long a statement waits for a row that another transaction holds. */
    public static final int LOCK_WAIT_SECONDS = 5;

    private static final Pattern PHRASE = Pattern.compile("\\{([A-Z_]+)}");
    private static final Sql CLAIM_EVENT_ID =
            Sql.plain("INSERT INTO outbox_event_id (id_hash, fired_at) VALUES (?, ?) {IF_ABSENT}");

    /** For how long a connection may be silent: three leases, within bounds, and longer than {@link #LOCK_WAIT_SECONDS}. */
    public static Duration longestSilence(Duration leaseDuration) {
        return Duration.ofSeconds(Math.max(
                LOCK_WAIT_SECONDS + 3,
                Math.min(30, leaseDuration.multipliedBy(3).toSeconds())));
    }

    /** How long a statement that takes locks may wait for one, where that can exceed {@link #longestSilence}. */
    public Duration lockWait(Connection connection) throws SQLException {
        return Duration.ofSeconds(LOCK_WAIT_SECONDS);
    }

    /** The value of {@code outbox.dialect}, and the directory of the schema's files. */
    public abstract String name();

    /** The expression for {@link SqlPlaceholder#NOW}. */
    public abstract String now();

    /** Whether a statement failed, and undid nothing else, because its row or its table is there already. */
    public abstract boolean isDuplicate(SQLException e);

    /** A query for a text that two connections agree on only if they reach the same tables by the same full names. */
    public abstract String databaseIdentity();

    /** A query for each schema that has a delivery table: its quoted name, and whether the bare name means that table. */
    public abstract Optional<Sql> schemasWithTables();

    /** Whether the contract test has passed on a real server of this make. */
    public boolean isTested() {
        return true;
    }

    /** All of the {@link SummaryQuery} in one statement, where that is sure to skip from queue to queue in the index. */
    public Optional<Sql> wholeSurvey() {
        return Optional.empty();
    }

    /** Refuses a database that is set up in a way that would break a promise. */
    public void verify(Jdbc jdbc) {}

    /** As {@link #verify}, for the isolation level of the data source's connections. */
    public void verifyIsolation(int level) {}

    /** Ends a session whose connection was closed unheard, if it was idle for half of that silence: numbers are reused. */
    public void endSession(Jdbc jdbc, long id, Duration silence) {}

    /** Is called at each survey, for a dialect that must know since when it has been talking to the same server. */
    public void noteServer(Jdbc jdbc) {}

    /** Whether a transaction's changes meet the latest rows while its queries, unless FOR UPDATE, see a snapshot. */
    public boolean changesPastSnapshot() {
        return false;
    }

    public String phrase(SqlPlaceholder phrase) {
        return switch (phrase) {
            case NOW -> now();
            case LIMIT -> "FETCH FIRST ? ROWS ONLY";
            case LANE_ORDER -> "queue, lane, id";
            case ID_ORDER -> "delivery_id";
            case ROW -> "id = ? AND delivery_id = ?";
            case IN_SHARDS -> "SUBSTR(?, MOD(id, " + Shards.COUNT + ") + 1, 1) = '1'";
            case HAS_KEY -> "event_key = ?";
            case BY_LANE, BY_KEY, TARGET, IF_ABSENT -> "";
        };
    }

    public String render(Sql sql, boolean inTransaction) {
        return expand(sql);
    }

    public final String expand(Sql sql) {
        return PHRASE.matcher(sql.text())
                .replaceAll(name -> Matcher.quoteReplacement(phrase(SqlPlaceholder.valueOf(name.group(1)))));
    }

    /** Runs what {@link #render} wrote, and tells whether the result is rows. */
    public final boolean execute(PreparedStatement statement, Sql.Access access) throws SQLException {
        if (access.takesLocks() && !boundsLockWaits()) {
            statement.setQueryTimeout(LOCK_WAIT_SECONDS);
        }
        return skipToResult(statement, statement.execute(), access);
    }

    /** Passes over the results of what {@link #render} put before a statement, and tells whether its own is rows. */
    public boolean skipToResult(Statement statement, boolean firstIsRows, Sql.Access access) throws SQLException {
        return firstIsRows;
    }

    /**
     * Whether the database ends a long wait for a lock by itself. A query timeout is the last resort: with MySQL's driver
     * it starts a thread that outlives the application, and on H2 it stays with the session.
     */
    public boolean boundsLockWaits() {
        return true;
    }

    public Kind kindOf(SQLException e) {
        return SqlErrors.standardKind(e);
    }

    /** Whether a connection can go on in a new transaction, unasked, after an error has undone the old one. */
    public boolean restartsTransactions() {
        return true;
    }

    /** As {@link Store#markTransaction}. The mark is a row, which no other transaction ever sees. */
    public BooleanSupplier markTransaction(Jdbc jdbc) {
        if (!restartsTransactions()) {
            return () -> true;
        }
        byte[] mark = EventIdTable.unique();
        EventIdTable.claim(jdbc, mark, 0);
        return () -> EventIdTable.forget(jdbc, mark);
    }

    /** Makes a transaction that the outbox has just begun free its rows if this node freezes, where that can be done. */
    public void limitIdleTime(Jdbc jdbc, Duration atLeast) {}

    public Sql claimEventId() {
        return CLAIM_EVENT_ID;
    }

    /** The values for {@link SqlPlaceholder#ROW}. */
    public List<?> key(RowKey row) {
        return List.of(row.id(), row.deliveryId());
    }

    public int rowsPerStatement() {
        return Clause.MAX_LIST;
    }

    /** The condition that finds those of the rows that still have their revisions. */
    public Clause unchanged(List<RowKey> rows) {
        if (rows.size() == 1) {
            return Clause.of(
                    "{ROW} AND revision = ?", key(rows.get(0)), rows.get(0).revision());
        }
        List<List<?>> keys = Clause.padded(rows).stream()
                .<List<?>>map(row -> List.of(key(row), row.revision()))
                .toList();
        return Clause.in("id", rows.stream().map(RowKey::id).toList())
                .and(new Clause("(" + Clause.repeat("{ROW} AND revision = ?", " OR ", keys.size()) + ")", keys));
    }

    /**
     * Applies an UPDATE or a DELETE, given up to its WHERE, to rows of a table of events, and returns those that
     * it met. Not every driver counts the rows of a batch, so each has a statement.
     */
    public <T> List<T> changeEach(
            Jdbc jdbc, Clause change, List<T> rows, Function<List<T>, Clause> where, Function<T, String> deliveryId) {
        var changed = new ArrayList<T>();
        for (T row : rows) {
            if (jdbc.change(change, where.apply(List.of(row))) == 1) {
                changed.add(row);
            }
        }
        return changed;
    }

    /**
     * Moves the rows that meet a condition, which no other row may come to meet, and tells how many. They are locked
     * first, so that the copy and the delete meet the same ones.
     */
    public int move(Jdbc jdbc, RowTransfer move, Clause where) {
        String source = move.source() + " {BY_KEY}";
        return jdbc.atomically(() -> {
            jdbc.change(Clause.of("UPDATE " + source + " SET attempts = attempts"), where);
            jdbc.change(new Clause(move.insertFrom(source), move.own().values()), where);
            return jdbc.change(Clause.of("DELETE {TARGET} FROM " + source), where);
        });
    }

    /** Inserts one of the {@link ListSplitter}, in order. The caller has a transaction. */
    public void insertAll(Jdbc jdbc, Table table, List<? extends List<?>> rows) {
        jdbc.batch(table.insert(1), rows);
    }

    public List<Row> readLanes(Jdbc jdbc, String queue, List<Long> lanes, int limit) {
        Clause wanted = Clause.in("lane", lanes);
        Sql sql = Sql.indexed(DeliveryTable.SELECT + " FROM outbox_delivery {BY_LANE} WHERE queue = ? AND "
                + wanted.text() + DeliveryTable.FIRST_ROWS);
        return jdbc.query(sql, DeliveryTable::readRow, queue, wanted.values(), limit);
    }
}
