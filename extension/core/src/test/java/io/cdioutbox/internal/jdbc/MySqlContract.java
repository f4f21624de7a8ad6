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

import io.cdioutbox.internal.relay.Intake;
import io.cdioutbox.internal.relay.Row;
import java.util.List;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;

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
            Intake intake = peer.database.intake();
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
                elsewhere(() -> producer.database.intake().insert(row(3, "meanwhile")))
                        .join();
            });
        }
        assertThat(payloads(node.ordered())).containsExactly("meanwhile");
    }

    private static long rowsTouched(Node node) {
        return Long.parseLong(node.sql("SHOW SESSION STATUS LIKE 'Handler_read_next'"));
    }
}
