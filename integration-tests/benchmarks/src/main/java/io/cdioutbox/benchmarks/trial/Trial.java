package io.cdioutbox.benchmarks.trial;

import io.cdioutbox.databases.TestDatabase;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One system's turn at one workload, on fresh tables. Handlers call {@code handle}; one thread does all else. */
public final class Trial implements AutoCloseable {
    private static final BigDecimal TOTAL = new BigDecimal("149.90");

    private final Load load;
    private final Sql dialect;
    private final Size size;
    private final boolean writtenOnce;
    private final Connection observer;
    private final @Nullable DelayingProxy proxy;
    private final TestDatabase database;
    private final String note;
    private final List<Figure> figures = new ArrayList<>();
    private volatile Tally tally;

    /**
     * How much a trial does.
     *
     * @param events the events of one measurement
     * @param time about how long one measurement takes
     * @param runs the measurements to take, where setting up costs too much to do it for each
     * @param backlog the rows of a large table
     */
    public record Size(int events, Duration time, int runs, int backlog) {}

    /** With {@code writtenOnce}, the system claims never to repeat a write, and is held to that. */
    public Trial(TestDatabase direct, Load load, Size size, boolean writtenOnce) throws Exception {
        this.writtenOnce = writtenOnce;
        this.load = load;
        dialect = load.onPostgres() ? Sql.POSTGRES : Sql.MYSQL;
        this.size = size;
        observer = direct.connect();
        proxy = load.database() == Load.Database.DISTANT_POSTGRES
                ? new DelayingProxy(direct, Duration.ofMillis(1))
                : null;
        database = proxy == null ? direct : proxy.database();
        note = new Random(1)
                .ints(load.payloadSize() - Order.BARE_SIZE, 'a', 'z' + 1)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        tally = new Tally(0, load);
        clear();
        for (String table : Shop.TABLES) {
            execute(Shop.CREATE.formatted(table, dialect.generatedId));
        }
    }

    private void clear() throws SQLException {
        for (String statement : dialect.clear(observer.getCatalog())) {
            execute(statement);
        }
    }

    public Load load() {
        return load;
    }

    public Size size() {
        return size;
    }

    /** The database for the system under test. */
    public TestDatabase database() {
        return database;
    }

    public List<Order> orders(int first, int count) {
        var random = ThreadLocalRandom.current();
        return IntStream.range(first, first + count)
                .mapToObj(number -> new Order(
                        number,
                        load.keyOf().applyAsInt(number),
                        new UUID(random.nextLong(), random.nextLong()),
                        TOTAL,
                        note))
                .toList();
    }

    /** The handler that only calls out. */
    public void handle(Order order) {
        tally.add(order.number(), order.customer());
    }

    /** The handler that writes. */
    public void handle(List<Order> orders, Connection connection) {
        try {
            Shop.ship(connection, orders);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        orders.forEach(this::handle);
    }

    /** The handler that writes, on a connection that it borrows. */
    public void handle(List<Order> orders, DataSource dataSource) {
        try (Connection connection = dataSource.getConnection()) {
            handle(orders, connection);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Begins to count afresh. */
    public Tally expect(int deliveries) throws SQLException {
        execute("DELETE FROM shipments");
        tally = new Tally(deliveries, load);
        return tally;
    }

    /** Runs SQL beside the system under test, and never through the proxy. */
    public void execute(String sql) throws SQLException {
        try (Statement statement = observer.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The one value that a query gives. */
    public <T> T query(Class<T> type, String sql) throws SQLException {
        try (Statement statement = observer.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            result.next();
            return result.getObject(1, type);
        }
    }

    public boolean isEmpty(String table) throws SQLException {
        return !query(Boolean.class, "SELECT EXISTS (SELECT 1 FROM " + table + ")");
    }

    public List<String> tables() throws SQLException {
        return List.of(query(String.class, dialect.tables).split(",", -1));
    }

    /** Throws if a handler's write was committed twice by a system that claims to write once. */
    public void checkForRepeats() throws SQLException {
        long repeats = writtenOnce ? query(Long.class, "SELECT count(*) - count(DISTINCT number) FROM shipments") : 0;
        if (repeats > 0) {
            throw new IllegalStateException("repeated: " + repeats + " writes, though each is to be written once");
        }
    }

    /** Gives the planner the statistics that autovacuum would have gathered while a backlog grew. */
    public void analyze() throws SQLException {
        execute(dialect.analyze + String.join(",", tables()));
    }

    /** Opens as many connections as producers and workers will use, so that no clock runs while they are made. */
    public static void prime(DataSource pool) throws SQLException {
        var open = new ArrayList<Connection>();
        while (open.size() < Producers.COUNT + Contender.WORKERS) {
            open.add(pool.getConnection());
        }
        for (Connection connection : open) {
            connection.close();
        }
    }

    /** Waits for something that is not being timed. */
    public static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + Duration.ofSeconds(20).toNanos();
        while (!condition.call()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("gave up waiting for " + what);
            }
            Thread.sleep(10);
        }
    }

    public void report(Figure figure) {
        figures.add(figure);
    }

    public List<Figure> figures() {
        return List.copyOf(figures);
    }

    /** Drops the tables too, or autovacuum would work on them in another system's time. */
    @Override
    public void close() throws SQLException {
        try (observer;
                proxy) {
            clear();
        }
    }
}
