package io.cdioutbox.internal.jdbc.connection;

import io.cdioutbox.internal.jdbc.connection.Connections.Work;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlArray;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.jdbc.sql.SupportedCharacters;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.jdbc.sql.TextPart;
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
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements. Each takes a connection and gives it back, so a pool of one is enough, and the pool alone decides
 * which transaction a statement joins. Text is written as {@link StoredText}. Any thread may call it.
 *
 * <p>A new instance fails every statement as unreachable until {@link #activate} is called. So the objects that use it
 * can be created while the database is down.
 */
public final class Jdbc implements SqlRunner {
    /** The idle time for a transaction in which the application's observers run: its own timeout should come first. */
    public static final Duration OBSERVER_IDLE_TIME = Transactions.TIMEOUT.plusSeconds(5);

    private static final int MAX_RENDERED = 1000;
    private static final String[] GENERATED_ID = {"id"};

    private final Watchdog transactions;
    private final Map<Sql, String> renderedAlone = new ConcurrentHashMap<>();
    private final Map<Sql, String> renderedInTransaction = new ConcurrentHashMap<>();
    private volatile @Nullable Setup setup;

    public Jdbc(Transactions transactions, Duration networkTimeout) {
        this.transactions = new Watchdog(transactions, networkTimeout, this);
    }

    Jdbc(Watchdog transactions, Setup setup) {
        this.transactions = transactions;
        this.setup = setup;
    }

    /** Makes this new instance work like one that has passed the checks at start. */
    public void activate(Jdbc checked) {
        setup = checked.setup();
    }

    public Jdbc with(TablePrefix prefix) {
        return new Jdbc(transactions, new Setup(connections(), dialect(), prefix, setup().characters()));
    }

    public Jdbc with(SupportedCharacters characters) {
        return new Jdbc(transactions, new Setup(connections(), dialect(), prefix(), characters));
    }

    public Dialect dialect() {
        return setup().dialect();
    }

    public TablePrefix prefix() {
        return setup().prefix();
    }

    public Watchdog transactions() {
        return transactions;
    }

    @Override
    public <T> T atomically(Supplier<T> work) {
        return atomically(Duration.ZERO, work);
    }

    /** Like {@link #atomically(Supplier)}, for work that may leave a new transaction idle for the given time. */
    public <T> T atomically(Duration idle, Supplier<T> work) {
        if (transactions.isActive()) {
            return work.get();
        }
        return transactions.inAny(() -> {
            dialect().limitIdleTime(this, idle);
            return work.get();
        });
    }

    /** Whether the calling thread's queries may show old rows that its writes no longer find. */
    public boolean readsFromSnapshot() {
        return dialect().writesIgnoreSnapshot() && transactions.isActive();
    }

    @Override
    public <T> List<T> query(Sql sql, RowReader<T> reader, @Nullable Object... values) {
        String text = render(sql);
        try {
            return connections().query(sql, connection -> {
                if (sql.access() == Sql.Access.REPLANNED) {
                    try (Statement statement = connection.createStatement()) {
                        // On a locked table the query times out before its connection does. An idle node pays nothing.
                        statement.setQueryTimeout(
                                (int) transactions.networkTimeout().toSeconds() - 2);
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

    @Override
    public int update(Sql sql, @Nullable Object... values) {
        return run(sql, false, statement -> {
            boolean returnsRows = execute(sql, statement, values);
            return returnsRows ? readAll(statement.getResultSet(), row -> true).size() : statement.getUpdateCount();
        });
    }

    @Override
    public boolean insertIfAbsent(Sql sql, @Nullable Object... values) {
        try {
            return update(sql, values) > 0;
        } catch (StoreException e) {
            if (e.getCause() instanceof SQLException cause && dialect().isDuplicate(cause)) {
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

    /** Inserts a row for each item of a chunk, in order. The caller has a transaction. */
    public <T> void insertAll(Table table, List<T> items, Function<T, List<?>> values) {
        if (!items.isEmpty()) {
            dialect().insertAll(this, table, items.stream().map(values).toList());
        }
    }

    @Override
    public void batch(Sql sql, List<? extends List<?>> rows) {
        run(sql, false, statement -> {
            for (List<?> row : rows) {
                bind(statement, 1, row);
                statement.addBatch();
            }
            return statement.executeBatch();
        });
    }

    /** Makes a connection join the transaction, with no round trip. Liberty enlists one only at its first statement. */
    public void enlistFor(Sql sql) {
        connected(sql, connection -> {
            connection.createStatement().close();
            return true;
        });
    }

    /** Returns a connection with no time limit, which the caller must close. */
    public Connection connect() {
        return connections().open();
    }

    /**
     * Call it on a worker. Returns whether the data source now leads to another database, and if so accepts that one.
     */
    public boolean refreshWorkerDatabase() {
        try {
            return connections().refreshWorkerDatabase();
        } catch (SQLException e) {
            throw failed(Sql.plain(dialect().databaseIdentity()), e);
        }
    }

    /** Whether the databases of both have the same identity or URL. It does no I/O. */
    public boolean mayShareDatabase(Jdbc other) {
        return connections().workerDatabase.resembles(other.connections().workerDatabase);
    }

    private Setup setup() {
        Setup ready = setup;
        if (ready == null) {
            throw new StoreException(StoreException.Kind.UNREACHABLE, "The outbox's tables are not ready yet", null);
        }
        return ready;
    }

    private Connections connections() {
        return setup().connections();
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
            return connections().once(sql, work);
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    private StoreException failed(Sql sql, SQLException thrown) {
        SQLException e = SqlErrors.fromDriver(thrown);
        return SqlErrors.failed(
                e, dialect().kindOf(e), prefix().applyTo(dialect().expand(sql)));
    }

    private String render(Sql sql) {
        boolean inTransaction = transactions.isActive();
        Map<Sql, String> rendered = inTransaction ? renderedInTransaction : renderedAlone;
        String text = rendered.get(sql);
        if (text == null) {
            text = prefix().applyTo(dialect().render(sql, inTransaction));
            if (rendered.size() < MAX_RENDERED) {
                rendered.put(sql, text);
            }
        }
        return text;
    }

    private boolean execute(Sql sql, PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        bind(statement, 1, Arrays.asList(values));
        return dialect().execute(statement, sql.access());
    }

    private static <T> List<T> readAll(ResultSet rows, RowReader<T> reader) throws SQLException {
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
        SupportedCharacters characters = setup().characters();
        int index = first;
        for (Object value : values) {
            if (value instanceof Long number) {
                statement.setLong(index++, number);
            } else if (value instanceof Integer number) {
                statement.setInt(index++, number);
            } else if (value instanceof String text) {
                statement.setString(index++, characters.encode(text));
            } else if (value == null) {
                statement.setNull(index++, Types.VARCHAR);
            } else if (value instanceof byte[] bytes) {
                statement.setBytes(index++, bytes);
            } else if (value instanceof SqlArray array) {
                statement.setArray(index++, array.create(statement.getConnection(), characters));
            } else if (value instanceof TextPart part) {
                statement.setString(index++, part.encode(characters));
            } else {
                index = bind(statement, index, (Collection<?>) value);
            }
        }
        return index;
    }

    record Setup(Connections connections, Dialect dialect, TablePrefix prefix, SupportedCharacters characters) {}
}
