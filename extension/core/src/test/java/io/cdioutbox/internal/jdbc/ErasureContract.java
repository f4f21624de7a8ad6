package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.delayed;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.Erasure;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

abstract class ErasureContract {
    private static final String ANN = "ann@example.org";
    private static final Filter OF_ANN = Filter.all().payloadContaining(ANN);
    private static final Failure NAMES_ANN = new Failure("Bounced", "Bounced: no mailbox " + ANN + "\n\tat Mailer");

    private final Node node;
    private final RowStore store;
    private final List<AgroalDataSource> pools = new ArrayList<>();

    ErasureContract(Node node) {
        this.node = node;
        store = node.database.storeWithHistory(row -> true);
    }

    @AfterEach
    void closePools() {
        pools.forEach(AgroalDataSource::close);
    }

    @Test
    void leavesNothingOfACustomerInAnyColumnAndKeepsTheOthers() {
        fillEveryTable();

        assertThat(node.erase(OF_ANN)).isEqualTo(new Erasure(4, 3, 2, 1, List.of()));

        assertThat(tablesWith(ANN)).isEmpty();
        assertThat(tablesWith("bob@")).containsExactlyInAnyOrder("delivery", "dead_letter", "history", "archive");
        assertThat(node.wakeUps).hasValue(1);
    }

    @Test
    void aKeyAlsoSelectsAnOperatorsActionOnIt() {
        String action = "io.cdioutbox.dashboard.OperatorAction";
        node.fire(many(
                3, n -> row(FIFO, "{\"target\":{\"key\":\"" + (n == 0 ? "jo" : "") + ANN + "\"},\"n\":" + n + "}")));
        node.sql("UPDATE outbox_delivery SET event_type = '" + action + "' WHERE payload NOT LIKE '%:2}'");

        assertThat(node.erase(Filter.all().key(ANN)).waiting()).isOne();

        assertThat(Rows.payloads(node.ordered())).noneMatch(payload -> payload.endsWith(":1}"));
    }

    @Test
    void rollsBackWithTheCallersTransaction() {
        fillEveryTable();

        JTA.rolledBack(() -> assertThat(node.erase(OF_ANN).total()).isEqualTo(10));

        assertThat(tablesWith(ANN)).hasSize(4);
    }

    @Test
    void goesThroughManyPages() {
        node.fire(many(600, n -> row(FIFO, n % 10 == 0 ? "bob" : ANN)));
        store.acknowledge(node.ordered());
        node.fire(many(600, n -> row("q" + n % 2, HANDLER, n % 7, NOW, new Body(null, n % 10 == 0 ? "bob" : ANN))));
        var statements = new ArrayList<String>();

        Erasure erased = erasing(statements::add).erase(Node.criteria(OF_ANN), List.of(), id -> {}, () -> {});

        assertThat(erased).isEqualTo(new Erasure(540, 0, 540, 0, List.of()));
        assertThat(statements)
                .filteredOn(sql -> sql.contains("UNION ALL"))
                .as("passes")
                .hasSize(1);
        assertThat(node.waiting(Filter.all()).count()).isEqualTo(60);
        assertThat(node.history(Filter.all()).count()).isEqualTo(60);
    }

    @Test
    void aRowInMemoryDoesNotComeBack() {
        node.fire(row(FIFO, ANN));
        Row running = node.ordered().get(0);

        node.erase(OF_ANN);

        assertThat(store.acknowledge(List.of(running))).isFalse();
        assertThat(store.postpone(running, NAMES_ANN, NOW)).isFalse();
        assertThat(store.deadLetter(running, NAMES_ANN, DeadLetter.Reason.SET_ASIDE))
                .isFalse();
        assertThat(tablesWith(ANN)).isEmpty();
    }

    /** Every kind of move happens before each query and each delete of the first pass. */
    @Test
    void missesNoRowThatMoves() {
        record Move(Runnable prepare, Runnable make) {}
        Runnable waiting = () -> node.fire(row(FIFO, ANN));
        Runnable setAside = () -> node.waiting(Filter.all()).setAside();
        Runnable deliver = () -> store.acknowledge(node.ordered());
        var moves = List.of(
                new Move(() -> node.fire(delayed(FIFO, ANN, NOW)), () -> store.promote(QUEUE, NOW, 10)),
                new Move(waiting, () -> node.ordered().forEach(row -> store.postpone(row, NAMES_ANN, NOW))),
                new Move(waiting, setAside),
                new Move(waiting, deliver),
                new Move(both(waiting, setAside), () -> node.dead(Filter.all()).replay()),
                new Move(both(waiting, deliver), this::archive));
        var untilMove = new AtomicInteger();
        var current = new ArrayList<Move>();
        var holdsLocks = new AtomicBoolean();
        Database database = erasing(sql -> {
            if (!holdsLocks.getAndSet(sql.contains("FOR UPDATE")) && untilMove.getAndDecrement() == 0) {
                Node.elsewhere(() -> {
                            current.get(0).make().run();
                            return true;
                        })
                        .join();
            }
        });

        for (Move move : moves) {
            current.add(0, move);
            for (int statement = 0; statement < 5; statement++) {
                move.prepare().run();
                untilMove.set(statement);

                assertThat(database.erase(Node.criteria(OF_ANN), List.of(), id -> {}, () -> {})
                                .total())
                        .as("move %s before statement %s", moves.indexOf(move), statement)
                        .isOne();
            }
        }
        assertThat(tablesWith(ANN)).isEmpty();
    }

    /** The row moves after the transaction's first query, where the database may have taken its snapshot. */
    @Test
    void inASnapshotErasesARowThatMovedOrThrows() {
        try (Node caller = node.peer(1)) {
            for (int level : List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ)) {
                node.fire(row(FIFO, ANN));
                Throwable thrown = catchThrowable(() -> JTA.run(() -> {
                    isolate(caller, level);
                    assertThat(caller.waiting(OF_ANN).count()).isOne();
                    Node.elsewhere(() -> node.waiting(OF_ANN).setAside()).join();
                    caller.erase(OF_ANN);
                }));

                if (thrown != null) {
                    assertThat(thrown).isInstanceOfAny(IllegalStateException.class, StoreException.class);
                    assertThat(node.erase(OF_ANN).deadLetters()).isOne();
                }
                assertThat(tablesWith(ANN)).isEmpty();
            }
        }
    }

    private static void isolate(Node caller, int level) {
        try (Connection connection = caller.pool.getConnection()) {
            if (connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
                // The driver would set the session's level, which PgBouncer passes on to other clients.
                String name = level == Connection.TRANSACTION_READ_COMMITTED ? "READ COMMITTED" : "REPEATABLE READ";
                try (var statement = connection.createStatement()) {
                    statement.execute("SET TRANSACTION ISOLATION LEVEL " + name);
                }
            } else if (connection.getMetaData().supportsTransactionIsolationLevel(level)) {
                connection.setTransactionIsolation(level);
            }
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static Runnable both(Runnable first, Runnable second) {
        return () -> {
            first.run();
            second.run();
        };
    }

    @Test
    void refusesAFilterThatCouldSelectTooMuchOrTooLittle() {
        node.fire(row(FIFO, "a b"));

        for (Filter filter : List.of(
                Filter.all(),
                Filter.all().payloadContaining(" "),
                Filter.all().key(""),
                Filter.all().header("user", ""),
                Filter.all().state(WaitingEvent.State.READY),
                Filter.all().reason(DeadLetter.Reason.SET_ASIDE),
                Filter.all().cause("any"))) {
            assertThatIllegalArgumentException().isThrownBy(() -> node.erase(filter));
        }
        assertThat(node.ordered()).hasSize(1);
    }

    /** Ann has one row in the archive, and one more in each table before it. Each has failed with her address. */
    private void fillEveryTable() {
        fireAndFail(1);
        store.acknowledge(node.ordered());
        archive();
        fireAndFail(2);
        store.acknowledge(node.ordered());
        fireAndFail(3);
        node.waiting(Filter.all()).setAside();
        fireAndFail(3);
        node.fire(delayed(UNORDERED, ANN, NOW + 1));
        node.wakeUps.set(0);
    }

    private void fireAndFail(int count) {
        node.fire(many(count, n -> row(QUEUE, HANDLER, n, NOW, new Body(ANN, "x".repeat(n * 5000) + ANN))));
        node.ordered().forEach(row -> store.postpone(row, NAMES_ANN, NOW));
        node.fire(row(FIFO, "bob@example.org"));
    }

    private void archive() {
        ArchivableRows delivered = node.database.deliveredRows();
        delivered.moveToArchive(delivered.before(NOW + 1, 10));
    }

    /** Another node, which passes each of its statements to {@code before} once it has started. */
    private Database erasing(Consumer<String> before) {
        var started = new AtomicBoolean();
        AgroalDataSource pool = Node.pool(node.address, 1, true);
        pools.add(pool);
        DataSource watched = proxy(DataSource.class, pool, sql -> {
            if (started.get()) {
                before.accept(sql);
            }
        });
        var database = new Database(() -> watched, JTA, node.clock::get, Node.options(node.prefix, false));
        database.prepare();
        started.set(true);
        return database;
    }

    private static <T> T proxy(Class<T> type, Object target, Consumer<String> before) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, values) -> {
                    if (method.getName().equals("prepareStatement")) {
                        before.accept((String) values[0]);
                    }
                    try {
                        Object result = method.invoke(target, values);
                        return method.getName().equals("getConnection")
                                ? proxy(Connection.class, result, before)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private List<String> tablesWith(String text) {
        return Node.TABLES.stream().filter(table -> hasText(table, text)).toList();
    }

    private boolean hasText(String table, String text) {
        try (Connection connection = node.pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM " + node.prefix + table)) {
            while (rows.next()) {
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    if (String.valueOf(rows.getString(column)).contains(text)) {
                        return true;
                    }
                }
            }
            return false;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
