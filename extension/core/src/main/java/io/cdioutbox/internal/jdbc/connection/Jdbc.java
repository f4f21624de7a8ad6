package io.cdioutbox.internal.jdbc.connection;

import io.cdioutbox.internal.jdbc.connection.Connections.Work;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlArray;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.SupportedCharacters;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements, each on a connection that it takes and gives back, so that a pool of one is enough and the pool
 * alone decides about transactions. Parameters may be nested in collections, and texts go in as {@link StoredText}.
 */
public final class Jdbc {
    /** The idle time for a transaction in which the application's observers run: its own timeout should come first. */
    public static final Duration FOR_OBSERVERS = Transactions.TIMEOUT.plusSeconds(5);

    private static final int MAX_RENDERED = 1000;
    private static final String[] GENERATED_ID = {"id"};

    private final Connections connections;
    private final Watchdog transactions;
    private final Dialect dialect;
    private final TablePrefix prefix;
    private final SupportedCharacters repertoire;
    private final Map<Sql, String> renderedAlone = new ConcurrentHashMap<>();
    private final Map<Sql, String> renderedInTransaction = new ConcurrentHashMap<>();

    public Jdbc(Connections connections, Dialect dialect, TablePrefix prefix, SupportedCharacters repertoire) {
        this.connections = connections;
        this.transactions = connections.transactions();
        this.dialect = dialect;
        this.prefix = prefix;
        this.repertoire = repertoire;
    }

    public Jdbc with(TablePrefix other) {
        return new Jdbc(connections, dialect, other, repertoire);
    }

    public Jdbc with(SupportedCharacters other) {
        return new Jdbc(connections, dialect, prefix, other);
    }

    public Dialect dialect() {
        return dialect;
    }

    public TablePrefix prefix() {
        return prefix;
    }

    public Watchdog transactions() {
        return transactions;
    }

    /** Makes several statements one change, in the calling thread's transaction or else in a new one. */
    public <T> T atomically(Supplier<T> work) {
        return atomically(Duration.ZERO, work);
    }

    /** As the other, for work that may leave a new transaction idle for so long. */
    public <T> T atomically(Duration idle, Supplier<T> work) {
        if (transactions.isActive()) {
            return work.get();
        }
        return transactions.inAny(() -> {
            dialect.limitIdleTime(this, idle);
            return work.get();
        });
    }

    /** Whether the calling thread's queries may show rows that its changes no longer meet. */
    public boolean readsSnapshot() {
        return dialect.changesPastSnapshot() && transactions.isActive();
    }

    public <T> List<T> query(Sql sql, Reader<T> reader, @Nullable Object... values) {
        String text = render(sql);
        try {
            return connections.query(sql, connection -> {
                if (sql.access() == Sql.Access.REPLANNED) {
                    try (Statement statement = connection.createStatement()) {
                        // It gives up on a locked table before its connection does, and at no cost to an idle node.
                        statement.setQueryTimeout(
                                (int) transactions.limit().minusSeconds(2).toSeconds());
                        return readAll(statement.executeQuery(text), reader);
                    }
                }
                try (PreparedStatement statement = connection.prepareStatement(text)) {
                    execute(sql, statement, values);
                    return readAll(statement.getResultSet(), reader);
                }
            });
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    /** The first column of each row. */
    public List<Long> numbers(Sql sql, @Nullable Object... values) {
        return query(sql, row -> row.getLong(1), values);
    }

    /** Returns the number of rows changed. */
    public int update(Sql sql, @Nullable Object... values) {
        return run(
                sql,
                false,
                statement -> execute(sql, statement, values)
                        ? readAll(statement.getResultSet(), row -> true).size()
                        : statement.getUpdateCount());
    }

    /** Runs an UPDATE or a DELETE of events, given up to its WHERE. */
    public int change(Clause change, Clause where) {
        return update(Sql.fenced(change.text() + " WHERE " + where.text()), change.values(), where.values());
    }

    /** Runs a statement whose row or table may be there already (see {@link SqlPlaceholder#IF_ABSENT}), and tells if not. */
    public boolean insertIfAbsent(Sql sql, @Nullable Object... values) {
        try {
            return update(sql, values) > 0;
        } catch (StoreException e) {
            if (e.getCause() instanceof SQLException cause && dialect.isDuplicate(cause)) {
                return false;
            }
            throw e;
        }
    }

    /** Inserts one row and returns its generated id. */
    public long insert(Sql sql, List<?> values) {
        return run(sql, true, statement -> {
            bind(statement, 1, values);
            statement.executeUpdate();
            return readAll(statement.getGeneratedKeys(), row -> row.getLong(1)).get(0);
        });
    }

    public void batch(Sql sql, List<? extends List<?>> rows) {
        run(sql, false, statement -> {
            for (List<?> row : rows) {
                bind(statement, 1, row);
                statement.addBatch();
            }
            return statement.executeBatch();
        });
    }

    /** Has a connection join the transaction, with no round trip. Liberty waits with that for a statement. */
    public void enlistFor(Sql sql) {
        connected(sql, connection -> {
            connection.createStatement().close();
            return true;
        });
    }

    /** A connection for the caller to limit and to close. */
    public Connection connect() {
        return connections.open();
    }

    /** As {@link Connections#followRoute}. */
    public boolean followRoute() {
        try {
            return connections.followRoute();
        } catch (SQLException e) {
            throw failed(Sql.plain(dialect.databaseIdentity()), e);
        }
    }

    private <T> T run(Sql sql, boolean generatesId, Work<PreparedStatement, T> work) {
        String text = render(sql);
        return connected(sql, connection -> {
            try (PreparedStatement statement =
                    generatesId ? connection.prepareStatement(text, GENERATED_ID) : connection.prepareStatement(text)) {
                return work.run(statement);
            }
        });
    }

    private <T> T connected(Sql sql, Work<Connection, T> work) {
        try {
            return connections.once(sql, work);
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    private StoreException failed(Sql sql, SQLException thrown) {
        SQLException e = SqlErrors.fromDriver(thrown);
        return SqlErrors.failed(e, dialect.kindOf(e), prefix.applyTo(dialect.expand(sql)));
    }

    private String render(Sql sql) {
        boolean inTransaction = transactions.isActive();
        Map<Sql, String> rendered = inTransaction ? renderedInTransaction : renderedAlone;
        String text = rendered.get(sql);
        if (text == null) {
            text = prefix.applyTo(dialect.render(sql, inTransaction));
            if (rendered.size() < MAX_RENDERED) {
                rendered.put(sql, text);
            }
        }
        return text;
    }

    private boolean execute(Sql sql, PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        bind(statement, 1, Arrays.asList(values));
        return dialect.execute(statement, sql.access());
    }

    private static <T> List<T> readAll(ResultSet rows, Reader<T> reader) throws SQLException {
        try (rows) {
            var results = new ArrayList<T>();
            while (rows.next()) {
                results.add(reader.read(rows));
            }
            return results;
        }
    }

    /** Returns the index of the next parameter. */
    private int bind(PreparedStatement statement, int first, Collection<?> values) throws SQLException {
        int index = first;
        for (Object value : values) {
            if (value instanceof Long number) {
                statement.setLong(index++, number);
            } else if (value instanceof Integer number) {
                statement.setInt(index++, number);
            } else if (value instanceof String text) {
                statement.setString(index++, repertoire.encode(text));
            } else if (value == null) {
                statement.setNull(index++, Types.VARCHAR);
            } else if (value instanceof byte[] bytes) {
                statement.setBytes(index++, bytes);
            } else if (value instanceof SqlArray array) {
                statement.setArray(index++, array.create(statement.getConnection(), repertoire));
            } else {
                index = bind(statement, index, (Collection<?>) value);
            }
        }
        return index;
    }

    /** Makes a value of the current row of a result. */
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
