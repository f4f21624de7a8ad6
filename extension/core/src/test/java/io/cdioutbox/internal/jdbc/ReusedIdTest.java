package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.ReplicatedPostgres;
import io.cdioutbox.internal.store.Row;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A database may give the id of a row that a node still holds in memory to another event. */
class ReusedIdTest {

    /** More than the 32 ids by which PostgreSQL's log runs ahead of a sequence. */
    private static final int EVENTS = 50;

    @Test
    void leavesAloneTheEventsThatAPromotedStandbyGaveTheSameIds() {
        try (var postgres = new ReplicatedPostgres();
                Node node = Node.start(postgres.create(), 1)) {
            postgres.startLaggingStandby();
            node.fire(many(EVENTS, i -> row(FIFO, "lost")));
            List<Row> lost = node.ordered();

            postgres.promoteStandby().close();

            try (Node reconnected = node.peer(1)) {
                assertNewEventsAreOutOfReach(reconnected, lost);
            }
        }
    }

    @Test
    void leavesAloneTheEventsThatATruncatedTableGaveTheSameIds() {
        try (Databases mariadb = Databases.mariadb();
                Node node = Node.start(mariadb.create(), 1)) {
            node.fire(many(EVENTS, i -> row(FIFO, "lost")));
            List<Row> lost = node.ordered();

            node.sql("TRUNCATE outbox_delivery");

            assertNewEventsAreOutOfReach(node, lost);
        }
    }

    @Test
    void replaysEveryDeadLetterThoughSomeShareAnId() {
        try (Databases h2 = Databases.h2();
                Node node = Node.start(h2.create(), 1)) {
            for (int round = 0; round < 3; round++) {
                node.sql("TRUNCATE TABLE outbox_delivery RESTART IDENTITY");
                node.fire(many(100, i -> row(FIFO, "")));
                node.waiting(Filter.all()).setAside();
            }

            assertThat(node.dead(Filter.all()).replay()).isEqualTo(300);
        }
    }

    private static void assertNewEventsAreOutOfReach(Node node, List<Row> lost) {
        node.fire(many(EVENTS, i -> row(FIFO, "new")));
        List<Row> fresh = node.ordered();
        Row old = lost.get(EVENTS - 1);
        assertThat(fresh).extracting(Row::id).contains(old.id());

        for (List<Row> rows : List.of(List.of(old), lost, List.of(lost.get(0), old))) {
            assertThat(node.store.markStarted(rows, "node")).isFalse();
            assertThat(node.store.acknowledge(rows)).isFalse();
            assertThat(node.database.storeWithHistory(row -> true).acknowledge(rows))
                    .isFalse();
        }
        assertThat(node.store.body(old)).isEmpty();
        assertThat(node.store.postpone(old, FAILURE, NOW)).isFalse();
        assertThat(node.store.deadLetter(old, FAILURE, DeadLetter.Reason.HANDLER_FAILED))
                .isFalse();
        assertThat(node.ordered()).isEqualTo(fresh);
        assertThat(node.store.acknowledge(fresh)).isTrue();
    }
}
