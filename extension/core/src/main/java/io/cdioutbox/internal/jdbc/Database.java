package io.cdioutbox.internal.jdbc;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.Erasure;
import io.cdioutbox.Outbox;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.jdbc.admin.Criteria;
import io.cdioutbox.internal.jdbc.admin.DeadLetterSelection;
import io.cdioutbox.internal.jdbc.admin.Eraser;
import io.cdioutbox.internal.jdbc.admin.EventCopies;
import io.cdioutbox.internal.jdbc.admin.HistorySelection;
import io.cdioutbox.internal.jdbc.admin.QueueStatistics;
import io.cdioutbox.internal.jdbc.admin.ReplayTarget;
import io.cdioutbox.internal.jdbc.admin.StoredNames;
import io.cdioutbox.internal.jdbc.admin.WaitingSelection;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress;
import io.cdioutbox.internal.jdbc.connection.DataSourceInspection;
import io.cdioutbox.internal.jdbc.connection.Deadlines;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.dialect.Dialects;
import io.cdioutbox.internal.jdbc.notify.NotifySignal;
import io.cdioutbox.internal.jdbc.schema.StartupChecks;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.LeaseTable;
import io.cdioutbox.internal.jdbc.table.QueueHoldTable;
import io.cdioutbox.internal.jdbc.table.TraceTable;
import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The outbox's tables in one database. It shares no state with other instances, and any thread may use it. */
public final class Database {
    private static final Sql PING = Sql.plain("SELECT version FROM outbox_schema_version");

    private final Supplier<DataSource> dataSource;
    private final Jdbc jdbc;
    private final LongSupplier clock;
    private final Options options;
    private volatile @Nullable String description;

    /** Does no I/O. */
    public Database(
            Supplier<DataSource> dataSource, Transactions transactions, LongSupplier clockMillis, Options options) {
        this.dataSource = dataSource;
        this.jdbc = new Jdbc(transactions, Dialect.networkTimeout(options.leaseDuration()));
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
        prepare(tables -> {});
    }

    /** As {@link #prepare()}. The tables stay out of use if {@code lastCheck} throws. */
    public void prepare(Consumer<FoundTables> lastCheck) {
        if (description != null) {
            return;
        }
        var inspection = DataSourceInspection.of(
                dataSource.get(),
                jdbc.transactions(),
                new TablePrefix(options.tablePrefix()),
                product -> Dialects.choose(options.dialect(), product, options.leaseDuration()));
        Jdbc checked = StartupChecks.run(inspection.jdbc(), options.createSchema(), clock.getAsLong());
        lastCheck.accept(new FoundTables(checked, clock));
        jdbc.activate(checked);
        description = inspection.description();
    }

    /** The database's product and version, for the log line at start. Call it after {@link #prepare}. */
    public String describe() {
        return Objects.requireNonNull(description);
    }

    /** Transactions for the relay. A commit that gets no answer is aborted. */
    public Transactions watchedTransactions(Deadlines deadlines) {
        jdbc.transactions().checkWith(deadlines);
        return jdbc.transactions();
    }

    public RowStore store() {
        return new JdbcStore(jdbc, clock, row -> false);
    }

    /** A store whose acknowledgements move rows to the history. The first row decides for all that go together. */
    public RowStore storeWithHistory(Predicate<Row> kept) {
        return new JdbcStore(jdbc, clock, kept);
    }

    public EventWriter writer() {
        return new JdbcEventWriter(jdbc, clock);
    }

    public Arrivals arrivals() {
        return new JdbcArrivals(jdbc, writer(), clock);
    }

    public LeaseProvider leases() {
        return new LeaseTable(jdbc);
    }

    /** The database's own way to wake other nodes, if it has one. It listens on a thread of the executor. */
    public WakeSignal wakeSignal(Executor executor) {
        return new NotifySignal(jdbc, options.tablePrefix(), executor);
    }

    /**
     * Selects waiting events.
     *
     * @param liveHandlers the names and aliases that live nodes have
     * @param onDeadLetter gets each event that is set aside, and its context, in the transaction that moves it
     * @param changed is called after rows were changed, in the caller's transaction if it has one
     */
    public Outbox.Waiting waiting(
            Criteria criteria,
            Supplier<Set<String>> liveHandlers,
            BiConsumer<DeadLettered, String> onDeadLetter,
            Runnable changed) {
        return new WaitingSelection(jdbc, clock, criteria, liveHandlers, onDeadLetter, changed);
    }

    /** Selects dead letters. {@code changed} is called as for {@link #waiting}. */
    public Outbox.DeadLetters deadLetters(Criteria criteria, Runnable changed) {
        return new DeadLetterSelection(jdbc, criteria, changed);
    }

    /** Selects delivered events. {@code targets} finds a handler by its name, or throws. */
    public Outbox.History history(Criteria criteria, Function<String, ReplayTarget> targets, Runnable changed) {
        return new HistorySelection(jdbc, criteria, targets, changed);
    }

    /** Deletes what matches from all tables of events. {@link Eraser} describes the callbacks. */
    public Erasure erase(Criteria criteria, List<String> beyondReach, Consumer<String> deleted, Runnable changed) {
        return new Eraser(jdbc, criteria, deleted, changed).run(beyondReach);
    }

    public StoredNames storedNames() {
        return new StoredNames(jdbc);
    }

    public EventCopies eventCopies() {
        return new EventCopies(jdbc);
    }

    public ArchivableRows deliveredRows() {
        return ArchivableRows.delivered(jdbc);
    }

    public ArchivableRows deadRows() {
        return ArchivableRows.dead(jdbc);
    }

    public ArchivalProgress archivalProgress() {
        return new ArchivalProgress(jdbc);
    }

    /** The statistics of every queue that is declared, is paused or holds an event, sorted by name. */
    public List<Statistics.Queue> statistics(Set<String> declaredQueues, Set<String> liveHandlers) {
        return QueueStatistics.read(jdbc, clock.getAsLong(), declaredQueues, liveHandlers);
    }

    /** The end of each hold that is not over, by queue. A pause ends at {@link RowStore.Summary#PAUSED}. */
    public Map<String, Long> holds() {
        return QueueHoldTable.current(jdbc, clock.getAsLong());
    }

    /** Throws if the calling thread's transaction can run no more statements. */
    public void ping() {
        jdbc.transactions().watchSeparately(() -> jdbc.numbers(PING));
    }

    public void pause(String queue) {
        QueueHoldTable.hold(jdbc, queue, RowStore.Summary.PAUSED);
    }

    /** Ends a pause or a hold. */
    public void resume(String queue) {
        QueueHoldTable.release(jdbc, queue);
    }

    /** Deletes up to {@code limit} of the oldest event ids, and returns how many. */
    public int forgetEventIds(long firedBefore, int limit) {
        return EventIdTable.forgetOldest(jdbc, firedBefore, limit);
    }

    /** Deletes the frames of stack traces that no event needs, if there may be more than {@code tolerated}. */
    public int deleteUnusedFrames(int tolerated) {
        return new TraceTable(jdbc, clock).deleteUnused(tolerated);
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
}
