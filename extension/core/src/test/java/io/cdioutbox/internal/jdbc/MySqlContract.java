package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Node.atOnce;
import static io.cdioutbox.internal.jdbc.Node.elsewhere;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Row;
import java.util.List;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What MySQL and MariaDB must do besides, at their default of REPEATABLE READ. */
abstract class MySqlContract extends ServerContract {

    @Override
    String countLockWaits() {
        return "SELECT count FROM information_schema.innodb_metrics WHERE name = 'lock_row_lock_current_waits'";
    }

    @Test
    void noLongerHoldsItsMarkAfterADeadlockThatTheCallerCaught() {
        node.sql("CREATE TABLE account (id INT PRIMARY KEY, total INT)");
        node.sql("INSERT INTO account VALUES (1, 0), (2, 0)");
        var bothLocked = new Phaser(2);
        try (Node peer = node.peer(2)) {
            EventWriter intake = peer.database.writer();
            List<Boolean> held = atOnce(
                    2,
                    i -> JTA.inAny(() -> {
                        var intact = intake.join();
                        peer.sql("UPDATE account SET total = 1 WHERE id = " + (1 + i));
                        bothLocked.arriveAndAwaitAdvance();
                        Throwable deadlock =
                                catchThrowable(() -> peer.sql("UPDATE account SET total = 2 WHERE id = " + (2 - i)));
                        assertThat(intact.getAsBoolean()).isEqualTo(deadlock == null);
                        return deadlock == null;
                    }));
            assertThat(held).containsExactlyInAnyOrder(true, false);
        }
    }

    @Test
    void readsNoBacklogThoughTheStatisticsAreOfAnEmptyTable() {
        try (Node stale = Node.start(node.address, 1)) {
            stale.sql("ALTER TABLE outbox_delivery STATS_AUTO_RECALC = 0");
            stale.fire(many(6000, i -> row(i % 3 - 1, "")));

            long before = rowsTouched(stale);
            runHotStatements(stale.store, stale.store.readRange(QUEUE, 1, 1, 4));

            assertThat(rowsTouched(stale) - before).isBetween(1L, 200L);
        }
    }

    @Test
    void locksNoGapThatAProducerNeedsWhenItChangesEveryRowOfASmallTable() {
        node.fire(many(8, i -> row(i, "")));
        node.sql("ANALYZE TABLE outbox_delivery");
        List<Row> rows = node.ordered();
        try (Node producer = node.peer(1)) {
            producer.sql("SET innodb_lock_wait_timeout = 1");
            JTA.run(() -> {
                node.store.markStarted(rows, "node");
                node.store.acknowledge(rows);
                elsewhere(() -> producer.database.writer().insert(row(3, "meanwhile")))
                        .join();
            });
        }
        assertThat(payloads(node.ordered())).containsExactly("meanwhile");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void changesWhatIsLeftThoughTheCallersSnapshotIsOld(boolean setsAside) {
        var failure = new Failure("Refused", "trace");
        node.fire(many(4, i -> row(i + 1, "")));
        node.ordered().forEach(row -> node.store.postpone(row, failure, Rows.NOW + 1000));
        List<Row> rows = node.ordered();
        try (Node worker = node.peer(1)) {
            worker.sql("SET innodb_lock_wait_timeout = 1");
            JTA.run(() -> {
                Outbox.Waiting all = node.waiting(Filter.all());
                assertThat(all.count()).isEqualTo(4);
                elsewhere(() -> worker.store.acknowledge(rows.subList(0, 1))
                                && worker.store.postpone(rows.get(1), failure, Rows.NOW + 2000))
                        .join();

                assertThat(setsAside ? all.setAside() : all.retryNow()).isEqualTo(3);

                elsewhere(() -> worker.database.writer().insert(row(9, "meanwhile")))
                        .join();
            });
        }
    }

    private static long rowsTouched(Node node) {
        return Long.parseLong(node.sql("SHOW SESSION STATUS LIKE 'Handler_read_next'"));
    }
}
