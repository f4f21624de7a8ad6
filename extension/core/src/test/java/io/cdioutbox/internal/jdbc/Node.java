package io.cdioutbox.internal.jdbc;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Erasure;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.internal.jdbc.admin.Criteria;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A {@link Database} on a JTA pool of its own, with a clock that a test sets. */
final class Node implements AutoCloseable {
    static final Jta JTA = Jta.INSTANCE;
    static final List<String> TABLES = List.of(
            "delivery",
            "dead_letter",
            "history",
            "archive",
            "archival",
            "queue_hold",
            "lease",
            "event_id",
            "name",
            "rate",
            "trace",
            "schema_version",
            "schema_lock");

    final TestDatabase address;
    final String prefix;
    final AgroalDataSource pool;
    final Database database;
    final RowStore store;
    final AtomicLong clock = new AtomicLong(Rows.NOW);
    final AtomicInteger wakeUps = new AtomicInteger();

    Node(TestDatabase address, Database.Options options, int poolSize) {
        this.address = address;
        prefix = options.tablePrefix();
        pool = pool(address, poolSize, true);
        database = new Database(() -> pool, JTA, clock::get, options);
        store = database.store();
    }

    /** A prepared node, with tables that no other has. */
    static Node start(TestDatabase address, int poolSize) {
        var node = new Node(address, options(newPrefix(), true), poolSize);
        node.database.prepare();
        return node;
    }

    static String newPrefix() {
        return "t" + UUID.randomUUID().toString().substring(0, 8) + "_";
    }

    static Database.Options options(String prefix, boolean createSchema) {
        return new Database.Options(prefix, createSchema, System.getProperty("jdbc.dialect"), Duration.ofMinutes(1));
    }

    static AgroalDataSource pool(TestDatabase address, int size, boolean jta) {
        return pool(address, size, jta, null);
    }

    static AgroalDataSource pool(TestDatabase address, int size, boolean jta, Class<?> xaDriver) {
        var configuration = new AgroalDataSourceConfigurationSupplier();
        var pool = configuration.connectionPoolConfiguration().maxSize(size).acquisitionTimeout(Duration.ofSeconds(30));
        pool.exceptionSorter(e -> SqlErrors.stateClass(e).equals("08"));
        if (jta) {
            pool.transactionIntegration(JTA.forPool());
        }
        pool.connectionFactoryConfiguration()
                .connectionProviderClass(xaDriver)
                .jdbcUrl(address.url())
                .principal(new NamePrincipal(address.user()))
                .credential(new SimplePassword(address.password()));
        try {
            return AgroalDataSource.from(configuration);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static <T> CompletableFuture<T> elsewhere(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start())
                .orTimeout(2, MINUTES);
    }

    static <T> List<T> atOnce(int threads, IntFunction<T> work) {
        return IntStream.range(0, threads).mapToObj(i -> elsewhere(() -> work.apply(i))).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }

    /** Another node on the same tables. */
    Node peer(int poolSize) {
        var peer = new Node(address, options(prefix, true), poolSize);
        peer.database.prepare();
        return peer;
    }

    void fire(NewRow... rows) {
        fire(List.of(rows));
    }

    void fire(List<NewRow> rows) {
        JTA.run(() -> database.writer().insertAll(rows));
    }

    List<Row> unordered() {
        return store.readUnordered(Rows.QUEUE, 0, Shards.ALL, Set.of(), 10_000);
    }

    List<Row> ordered() {
        return store.readRange(Rows.QUEUE, Lanes.FIFO, Long.MAX_VALUE, 10_000);
    }

    Outbox.Waiting waiting(Filter filter) {
        return waiting(filter, letter -> {});
    }

    Outbox.Waiting waiting(Filter filter, Consumer<DeadLettered> observer) {
        return database.waiting(
                criteria(filter),
                () -> Set.of(Rows.HANDLER),
                (letter, context) -> observer.accept(letter),
                wakeUps::incrementAndGet);
    }

    Outbox.DeadLetters dead(Filter filter) {
        return database.deadLetters(criteria(filter), wakeUps::incrementAndGet);
    }

    Outbox.History history(Filter filter) {
        return database.history(criteria(filter), RenamingTarget::new, wakeUps::incrementAndGet);
    }

    Erasure erase(Filter filter) {
        return database.erase(criteria(filter), List.of(), id -> {}, wakeUps::incrementAndGet);
    }

    static Criteria criteria(Filter filter) {
        Object type = filter.conditions().get(Filter.Condition.TYPE);
        return new Criteria(filter, type == null ? Set.of() : Set.of((String) type), false);
    }

    /** Runs SQL, written with the default prefix, in this thread's transaction. Returns its first row's last value. */
    String sql(String sql) {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            if (!statement.execute(new TablePrefix(prefix).applyTo(sql))) {
                return "";
            }
            try (ResultSet result = statement.getResultSet()) {
                return result.next() ? result.getString(result.getMetaData().getColumnCount()) : "";
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    void dropTables() {
        TABLES.forEach(table -> sql("DROP TABLE outbox_" + table));
    }

    @Override
    public void close() {
        pool.close();
    }
}
