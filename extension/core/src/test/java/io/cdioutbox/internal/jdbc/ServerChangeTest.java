package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.ReplicatedPostgres;
import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.internal.jdbc.connection.Deadlines;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** Servers that are easily taken for one another. */
class ServerChangeTest {
    private static final ThreadLocal<DataSource> ROUTE = new ThreadLocal<>();

    @Test
    void refusesARouteToACloneButNoneToAPromotedStandby() {
        try (var postgres = new ReplicatedPostgres()) {
            TestDatabase address = postgres.create();
            try (Node primary = Node.start(address, 1);
                    AgroalDataSource clone = Node.pool(address.at(postgres.startLaggingStandby()), 1, true)) {
                Database routed = SchemaContract.prepare(
                        SchemaContract.proxy(
                                DataSource.class,
                                (self, method, none) ->
                                        (ROUTE.get() == null ? primary.pool : ROUTE.get()).getConnection()),
                        Node.options(primary.prefix, true));
                routed.watchedTransactions(new Deadlines(task -> new Thread(task).start()));
                Runnable fire = () -> JTA.run(() -> routed.writer().insert(row(FIFO, "routed")));

                ROUTE.set(clone);
                assertThatThrownBy(fire::run).hasMessageContaining("another database");

                postgres.promoteStandby().close();
                primary.pool.flush(AgroalDataSource.FlushMode.ALL);
                fire.run();
                assertThat(payloads(primary.ordered())).containsExactly("routed");
            } finally {
                ROUTE.remove();
            }
        }
    }

    @Test
    void endsNoSessionOfTheSameNumberAfterAFailover() throws SQLException {
        try (DatabaseServer first = Databases.mariadb();
                DatabaseServer second = Databases.mariadb();
                var silent = new TcpProxy(first.port());
                var address = new TcpProxy(silent.port())) {
            var options = new Database.Options(Node.newPrefix(), true, null, Duration.ofSeconds(1));
            TestDatabase standby = second.create();
            try (var node = new Node(first.create().at(address.port()), options, 1)) {
                Transactions transactions =
                        node.database.watchedTransactions(new Deadlines(task -> new Thread(task).start()));
                node.database.prepare();
                node.fire(row(FIFO, "a"));
                List<Row> rows = node.ordered();
                try (Connection stranger =
                        sessionNumbered(Long.parseLong(node.sql("SELECT CONNECTION_ID()")), standby)) {
                    var unused = silent.silenceAt("DELETE").thenRun(() -> address.leadNewOnesTo(second.port()));

                    assertThatThrownBy(() -> transactions.inAny(() -> node.store.acknowledge(rows)));

                    assertThat(stranger.isValid(10)).isTrue();
                }
            }
        }
    }

    private static Connection sessionNumbered(long id, TestDatabase database) throws SQLException {
        Connection session = database.connect();
        try (var statement = session.createStatement();
                var number = statement.executeQuery("SELECT CONNECTION_ID()")) {
            number.next();
            assertThat(number.getLong(1)).isLessThanOrEqualTo(id);
            if (number.getLong(1) == id) {
                return session;
            }
        }
        session.close();
        return sessionNumbered(id, database);
    }
}
