package io.cdioutbox.internal.jdbc;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.jdbc.admin.DeadLetterSelection;
import io.cdioutbox.internal.jdbc.admin.HistorySelection;
import io.cdioutbox.internal.jdbc.admin.QueueStatistics;
import io.cdioutbox.internal.jdbc.admin.WaitingSelection;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress;
import io.cdioutbox.internal.jdbc.connection.Connections;
import io.cdioutbox.internal.jdbc.connection.DriverSession;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.connection.TimeLimit;
import io.cdioutbox.internal.jdbc.connection.Watchdog;
import io.cdioutbox.internal.jdbc.connection.WorkerDatabase;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.dialect.Dialects;
import io.cdioutbox.internal.jdbc.notify.NotifySignal;
import io.cdioutbox.internal.jdbc.schema.EncodingProbe;
import io.cdioutbox.internal.jdbc.schema.SchemaMigrations;
import io.cdioutbox.internal.jdbc.schema.SchemaResolver;
import io.cdioutbox.internal.jdbc.schema.TransactionProbe;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SupportedCharacters;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.LeaseTable;
import io.cdioutbox.internal.jdbc.table.QueueHoldTable;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The outbox's tables in the application's database. Any thread may use it: {@link #prepare} publishes its state. */
public final class Database {
    private static final Sql PING = Sql.plain("SELECT version FROM outbox_schema_version");

    private final Supplier<DataSource> dataSource;
    private final Watchdog transactions;
    private final LongSupplier clock;
    private final Options options;
    private volatile @Nullable Prepared prepared;

    /** Does no I/O. */
    public Database(
            Supplier<DataSource> dataSource, Transactions transactions, LongSupplier clockMillis, Options options) {
        this.dataSource = dataSource;
        this.transactions = new Watchdog(transactions, Dialect.longestSilence(options.leaseDuration()), this::jdbc);
        this.clock = clockMillis;
        this.options = options;
    }

    /**
     * Picks the dialect, migrates or validates the schema, and proves that the data source follows JTA. Call it outside
     * any transaction, until it has returned once. Before that, every statement fails as unreachable.
     *
     * @throws StoreException {@code MISCONFIGURED} with the remedy, or {@code UNREACHABLE}
     */
    public void prepare() {
        if (prepared != null) {
            return;
        }
        var prefix = new TablePrefix(options.tablePrefix());
        DataSource source = dataSource.get();
        Product product = inspect(source);
        Dialect dialect = product.dialect();
        var jdbc = new Jdbc(
                new Connections(source, transactions, product.home(), product.lockWait()),
                dialect,
                prefix,
                SupportedCharacters.UNICODE);
        try {
            dialect.verify(jdbc);
            var schema = new SchemaMigrations(jdbc, prefix);
            if (options.createSchema()) {
                schema.migrate();
            } else {
                schema.validate();
            }
            jdbc = SchemaResolver.pin(jdbc);
            TransactionProbe.run(jdbc, clock.getAsLong());
            jdbc = EncodingProbe.fit(jdbc);
        } catch (StoreException e) {
            throw SqlErrors.whilePreparing(e);
        }
        String caveat = dialect.isTested() ? "" : " (its dialect has not been run against a real server)";
        prepared = new Prepared(jdbc, product.name() + " " + product.version() + caveat);
    }

    /** The database's make and version, for the line at start. */
    public String describe() {
        return prepared().description();
    }

    /** The transactions for the relay, in which no commit waits for ever. A thread of the executor sees to that. */
    public Transactions watchedTransactions(Executor executor) {
        transactions.runOn(executor);
        return transactions;
    }

    public Store store() {
        return new JdbcStore(this::jdbc, clock, false);
    }

    /** A store whose acknowledgements move rows to the history. */
    public Store storeWithHistory() {
        return new JdbcStore(this::jdbc, clock, true);
    }

    public EventWriter writer() {
        return new JdbcEventWriter(this::jdbc, clock);
    }

    public LeaseProvider leases() {
        return new LeaseTable(this::jdbc);
    }

    /** The database's own way to wake other nodes, if it has one. It listens on a thread of the executor. */
    public WakeSignal wakeSignal(Executor executor) {
        return new NotifySignal(this::jdbc, options.tablePrefix(), executor);
    }

    /**
     * Selects waiting events.
     *
     * @param liveHandlers the names and aliases that live nodes have
     * @param inBuryingTransaction is told of each event that is set aside, and of its context
     * @param changed is called after rows were changed, in the caller's transaction if it has one
     */
    public Outbox.Waiting waiting(
            Filter filter,
            Supplier<Set<String>> liveHandlers,
            BiConsumer<DeadLettered, String> inBuryingTransaction,
            Runnable changed) {
        return new WaitingSelection(this::jdbc, clock, filter, liveHandlers, inBuryingTransaction, changed);
    }

    /** Selects dead letters. {@code changed} is called as for {@link #waiting}. */
    public Outbox.DeadLetters deadLetters(Filter filter, Runnable changed) {
        return new DeadLetterSelection(this::jdbc, filter, changed);
    }

    public Outbox.Selection<DeliveredEvent> history(Filter filter) {
        return new HistorySelection(this::jdbc, filter);
    }

    public ArchivableRows deliveredRows() {
        return ArchivableRows.delivered(this::jdbc);
    }

    public ArchivableRows deadRows() {
        return ArchivableRows.dead(this::jdbc);
    }

    public ArchivalProgress archivalProgress() {
        return new ArchivalProgress(this::jdbc);
    }

    /** The figures of every queue that is declared, is paused or holds an event, by name. */
    public List<Statistics.Queue> statistics(Set<String> declaredQueues, Set<String> liveHandlers) {
        return QueueStatistics.read(jdbc(), clock.getAsLong(), declaredQueues, liveHandlers);
    }

    /** Throws if the calling thread's transaction can run no more statements. */
    public void ping() {
        transactions.ownSeparately(() -> jdbc().numbers(PING));
    }

    public void pause(String queue) {
        QueueHoldTable.hold(jdbc(), queue, Store.Summary.PAUSED);
    }

    /** Ends a pause or a hold. */
    public void resume(String queue) {
        QueueHoldTable.release(jdbc(), queue);
    }

    /** Deletes up to {@code limit} of the oldest event ids, and tells how many. */
    public int forgetEventIds(long firedBefore, int limit) {
        return EventIdTable.forgetOldest(jdbc(), firedBefore, limit);
    }

    @SuppressWarnings("try") // The limit is only there to be closed.
    private Product inspect(DataSource source) {
        try (Connection connection = Connections.open(source, transactions);
                TimeLimit unused = TimeLimit.on(connection, transactions.limit())) {
            int isolation = connection.getTransactionIsolation();
            if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED) {
                throw SqlErrors.misconfigured("The outbox's data source reads uncommitted rows, so events of a"
                        + " transaction that rolls back would be delivered. Set its isolation to READ COMMITTED.");
            }
            if (!connection.getAutoCommit()) {
                throw SqlErrors.misconfigured(
                        "The outbox's data source hands out connections that do not commit outside"
                                + " a transaction. Make it a JTA data source with autocommit on, or name one in"
                                + " outbox.datasource.");
            }
            DatabaseMetaData metaData = connection.getMetaData();
            Dialect dialect =
                    Dialects.choose(options.dialect(), metaData.getDatabaseProductName(), options.leaseDuration());
            dialect.verifyIsolation(isolation);
            DriverSession.Finder.of(connection).ifPresent(transactions::findSessionsWith);
            return new Product(
                    dialect,
                    new WorkerDatabase(dialect, connection),
                    dialect.lockWait(connection),
                    metaData.getDatabaseProductName(),
                    metaData.getDatabaseProductVersion().replaceFirst("(?s)^\\D*([\\d.]+).*", "$1"));
        } catch (SQLException e) {
            throw new StoreException(
                    StoreException.Kind.UNREACHABLE, "The outbox's database did not answer: " + e.getMessage(), e);
        }
    }

    private Jdbc jdbc() {
        return prepared().jdbc();
    }

    private Prepared prepared() {
        Prepared ready = prepared;
        if (ready == null) {
            throw new StoreException(StoreException.Kind.UNREACHABLE, "The outbox's tables are not ready yet", null);
        }
        return ready;
    }

    /**
     * The settings that concern the database.
     *
     * @param createSchema false to only validate
     * @param dialect null to go by the database's product name
     * @param leaseDuration also how long a frozen node may hold a row, where the database can limit that
     */
    public record Options(
            String tablePrefix,
            boolean createSchema,
            @Nullable String dialect,
            Duration leaseDuration) {}

    private record Product(Dialect dialect, WorkerDatabase home, Duration lockWait, String name, String version) {}

    private record Prepared(Jdbc jdbc, String description) {}
}
