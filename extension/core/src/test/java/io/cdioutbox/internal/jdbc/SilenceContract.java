package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.internal.jdbc.connection.Deadlines;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProvider.Lease;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.transaction.xa.XAResource;

/** What the store does when a connection stops answering and is not reset. Each case waits for the timeout. */
final class SilenceContract {
    private static final Duration LEASE = Duration.ofSeconds(1);
    private static final Duration LIMIT = Dialect.networkTimeout(LEASE);
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private final DatabaseServer server;
    private final TestDatabase database;
    private final String sleep;

    /** {@code sleep} is the database's function that waits for some seconds. */
    SilenceContract(DatabaseServer server, TestDatabase database, String sleep) {
        this.server = server;
        this.database = database;
        this.sleep = sleep;
    }

    /** Runs all cases side by side. */
    void verify() {
        if (isMySql()) {
            database.execute("SET GLOBAL innodb_lock_wait_timeout = " + Dialect.LOCK_WAIT_SECONDS);
        }
        Map<String, Consumer<Setup>> cases = new HashMap<>(Map.of(
                "read",
                this::repeatsARead,
                "slow query",
                this::letsASlowQueryFinish,
                "heartbeat",
                this::givesUpARenewal,
                "acknowledgement",
                setup -> freesTheHandlersRows(setup, "DELETE"),
                "commit",
                setup -> freesTheHandlersRows(setup, "DELETE", "COMMIT"),
                "rollback",
                this::givesUpARollback,
                "slow handler",
                setup -> leavesAlone(setup, Runnable::run),
                "slow callback",
                setup -> leavesAlone(setup, JTA::afterCompletion)));
        cases.put("slow flush", setup -> leavesAlone(setup, JTA::beforeCompletion));
        cases.put("follow-up", this::givesUpAFollowUp);
        cases.put("commit after a follow-up", this::stillWatchesTheCommit);
        if (isMySql()) {
            cases.put("lock wait", this::waitsLongerForALock);
            // PostgreSQL itself ends a transaction that is idle for a lease.
            cases.put("slow resource", this::waitsForAnotherResource);
        }
        assertAll(
                cases.entrySet().stream()
                        .map(named -> Node.elsewhere(() -> run(named.getKey(), named.getValue())))
                        .toList()
                        .stream()
                        .map(outcome -> outcome::join));
    }

    private boolean run(String name, Consumer<Setup> test) {
        try (var network = new TcpProxy(server.port());
                var node = new Node(database.at(network.port()).unprepared(), options(), 2)) {
            Transactions transactions =
                    node.database.watchedTransactions(new Deadlines(task -> new Thread(task).start()));
            node.database.prepare();
            node.sql("CREATE TABLE outbox_account (id INT PRIMARY KEY, total INT)");
            node.sql("INSERT INTO outbox_account VALUES (1, 0)");
            node.fire(row(FIFO, "a"));
            test.accept(new Setup(node, network, transactions));
            return true;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(name, e);
        }
    }

    private void repeatsARead(Setup setup) {
        var silenced = setup.network().silenceAt("SELECT");

        assertThat(payloads(setup.node().ordered())).containsExactly("a");

        assertThat(silenced).isDone();
    }

    private void letsASlowQueryFinish(Setup setup) {
        Node node = setup.node();
        node.sql("ALTER TABLE outbox_lease RENAME TO outbox_fast");
        node.sql(
                "CREATE VIEW outbox_lease AS SELECT 'a' AS node, 1 AS renewal, 0 AS expires_at, CONCAT(%s(%d), 'x') AS terms"
                        .formatted(sleep, LIMIT.toSeconds() + 1));

        assertThat(node.database.leases().leases()).hasSize(1);
    }

    private void givesUpARenewal(Setup setup) {
        LeaseProvider leases = setup.node().database.leases();
        var unused = setup.network().silenceAt("UPDATE");

        assertThat(Rows.kindOf(() -> leases.renew(new Lease("a", 1, ""), LEASE)))
                .isEqualTo(Kind.UNREACHABLE);

        leases.renew(new Lease("a", 2, ""), LEASE);
        assertThat(leases.leases()).hasSize(1);
    }

    private void freesTheHandlersRows(Setup setup, String... lost) {
        Node node = setup.node();
        List<Row> rows = node.ordered();
        Runnable delivery =
                () -> setup.transactions().inNew(TIMEOUT, setup::book, () -> assertThat(node.store.acknowledge(rows))
                        .isTrue());
        var unused = setup.network().silenceAt(lost);

        assertThatThrownBy(delivery::run).isInstanceOfAny(StoreException.class, Transactions.CommitFailed.class);

        delivery.run();
        assertThat(node.sql("SELECT total FROM outbox_account")).isEqualTo("1");
    }

    private void givesUpARollback(Setup setup) {
        var silenced = setup.network().silenceAt("ROLLBACK");
        Runnable failing = () -> {
            setup.book();
            throw new IllegalStateException("planned");
        };

        assertThatThrownBy(() -> setup.transactions().inNew(TIMEOUT, failing, () -> {}));

        assertThat(silenced).isDone();
        setup.book();
        assertThat(setup.node().sql("SELECT total FROM outbox_account")).isEqualTo("1");
    }

    private void givesUpAFollowUp(Setup setup) {
        Node node = setup.node();
        Runnable handler = () -> {
            setup.book();
            node.database.writer().insert(row(FIFO, "b"));
        };
        var unused = setup.network().silenceAt("INSERT");

        assertThatThrownBy(() -> setup.transactions().inNew(TIMEOUT, handler, () -> {}));

        setup.transactions().inNew(TIMEOUT, handler, () -> {});
        assertThat(node.sql("SELECT total FROM outbox_account")).isEqualTo("1");
        assertThat(payloads(node.ordered())).containsExactly("a", "b");
    }

    private void stillWatchesTheCommit(Setup setup) {
        Node node = setup.node();
        List<Row> rows = node.ordered();
        Runnable handler = () -> JTA.beforeCompletion(() -> node.fire(row(FIFO, "b")));
        var unused = setup.network().silenceAt("INSERT", "COMMIT");

        assertThatThrownBy(() -> setup.transactions().inNew(TIMEOUT, handler, () -> node.store.acknowledge(rows)))
                .isInstanceOf(Transactions.CommitFailed.class);

        assertThat(node.store.acknowledge(rows)).isTrue();
    }

    private void waitsForAnotherResource(Setup setup) {
        Node node = setup.node();
        List<Row> rows = node.ordered();
        // Narayana writes a prepared resource to its log.
        XAResource broker = SchemaContract.proxy(XAResource.class, (InvocationHandler & Serializable)
                (self, method, arguments) -> switch (method.getName()) {
                    case "prepare" -> {
                        Thread.sleep(LIMIT.plusSeconds(2).toMillis());
                        yield XAResource.XA_OK;
                    }
                    case "hashCode", "getTransactionTimeout" -> 0;
                    case "equals", "isSameRM", "setTransactionTimeout" -> arguments[0] == self;
                    default -> null;
                });

        setup.transactions().inNew(TIMEOUT, () -> JTA.enlist(broker), () -> node.store.acknowledge(rows));

        assertThat(node.ordered()).isEmpty();
    }

    private void waitsLongerForALock(Setup setup) {
        Node holder = setup.node();
        List<Row> rows = holder.ordered();
        String url = database.url() + "&sessionVariables=innodb_lock_wait_timeout=" + (LIMIT.toSeconds() + 1);
        var options = new Database.Options(holder.prefix, true, null, LEASE);
        try (var waiter = new Node(new TestDatabase(url, database.user(), database.password()), options, 1)) {
            waiter.database.prepare();
            JTA.run(() -> {
                holder.store.markStarted(rows, "holder");

                assertThat(Node.elsewhere(() -> Rows.kindOf(() -> waiter.store.acknowledge(rows)))
                                .join())
                        .isEqualTo(Kind.CONTENDED);
            });
        }
    }

    private boolean isMySql() {
        return !database.url().startsWith("jdbc:postgresql");
    }

    /** After the commit, the pool lends the same connection again. */
    private void leavesAlone(Setup setup, Consumer<Runnable> when) {
        Node node = setup.node();
        List<Row> rows = node.ordered();
        String slow = "SELECT %s(%d), 'done'".formatted(sleep, LIMIT.toSeconds() + 1);
        var answer = new CompletableFuture<String>();
        Runnable handler = () -> {
            node.store.markTransaction();
            when.accept(() -> answer.complete(
                    JTA.isDoomed() ? Node.elsewhere(() -> node.sql(slow)).join() : node.sql(slow)));
        };

        setup.transactions().inNew(TIMEOUT, handler, () -> node.store.acknowledge(rows));

        assertThat(answer).isCompletedWithValue("done");
    }

    private static Database.Options options() {
        return new Database.Options(Node.newPrefix(), true, null, LEASE);
    }

    private record Setup(Node node, TcpProxy network, Transactions transactions) {
        void book() {
            node.sql("UPDATE outbox_account SET total = total + 1");
        }
    }
}
