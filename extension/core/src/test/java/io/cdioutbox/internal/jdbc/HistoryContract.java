package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.allPages;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.StoredEvent;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress.Times;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

abstract class HistoryContract {
    private final Node node;
    private final RowStore store;
    private final ArchivableRows delivered;
    private final ArchivableRows dead;

    HistoryContract(Node node) {
        this.node = node;
        store = node.database.storeWithHistory(row -> true);
        delivered = node.database.deliveredRows();
        dead = node.database.deadRows();
    }

    @Test
    void keepsAnAcknowledgedEventExactlyWithItsAttemptsAndLastFailure() {
        node.fire(row(QUEUE, HANDLER, 5, NOW - 9, new Body(HOSTILE, HOSTILE.repeat(200))));
        StoredEvent fired = node.waiting(Filter.all()).list().get(0).event();
        store.postpone(node.ordered().get(0), FAILURE, NOW);

        assertThat(store.acknowledge(node.ordered())).isTrue();

        assertThat(node.ordered()).isEmpty();
        assertThat(history(Filter.all().id(fired.id()).key(HOSTILE)).list())
                .containsExactly(new DeliveredEvent(fired, 2, Instant.ofEpochMilli(NOW), FAILURE));
        assertThat(history(Filter.all().queue("other")).count()).isZero();
    }

    @Test
    void keepsNothingWithHistoryOff() {
        node.fire(row(FIFO, "a"));

        assertThat(node.store.acknowledge(node.ordered())).isTrue();

        assertThat(kept()).isEmpty();
    }

    @Test
    void keepsExactlyTheRowsThatASharedAcknowledgementDeleted() {
        node.fire(many(300, i -> row(i + 1, "p" + i)));
        List<Row> rows = node.ordered();
        store.postpone(rows.get(7), FAILURE, NOW);
        node.store.acknowledge(List.of(rows.get(299)));

        assertThat(store.acknowledge(rows)).isFalse();
        assertThat(store.acknowledge(rows.subList(0, 1))).isFalse();

        assertThat(payloads(node.ordered())).containsExactly("p7");
        assertThat(kept()).hasSize(298).doesNotHaveDuplicates().doesNotContain("p7", "p299");
    }

    @Test
    void keepsNothingOfAnAcknowledgementThatRollsBack() {
        node.fire(row(FIFO, "a"));
        List<Row> rows = node.ordered();

        assertThatThrownBy(() -> Node.JTA.run(() -> {
                    store.acknowledge(rows);
                    throw new IllegalStateException("undo");
                }))
                .hasMessage("undo");

        assertThat(payloads(node.ordered())).containsExactly("a");
        assertThat(kept()).isEmpty();
    }

    @Test
    void acknowledgesARowThatWasRestoredAfterItsDelivery() {
        NewRow row = row(FIFO, "again");
        deliver(NOW, List.of(row));

        deliver(NOW + 1, List.of(row));

        assertThat(kept()).containsExactly("again", "again");
    }

    @Test
    void pagesThroughTheHistoryInEveryOrder() {
        deliver(NOW, many(9, i -> row(QUEUE, HANDLER, FIFO, NOW - i / 2, new Body(null, "p" + i))));

        for (Page.Sort sort : Page.Sort.values()) {
            assertThat(allPages(history(Filter.all()), sort, 2, () -> {}))
                    .hasSize(9)
                    .isEqualTo(history(Filter.all()).page(sort, 9, null).items());
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> history(Filter.all().reason(Reason.SET_ASIDE)));
    }

    @Test
    void deletesOnlyTheExpiredRowsThatWereRead() {
        deliver(NOW - 2, many(300, i -> row(FIFO, "old")));
        deliver(NOW - 1, List.of(row(FIFO, "x".repeat(5000))));
        deliver(NOW, List.of(row(FIFO, "young")));

        assertThat(delivered.delete(delivered.before(NOW, 299))).isEqualTo(299);

        List<ArchivableRow> rest = delivered.before(NOW, 299);
        assertThat(rest.stream().map(row -> delivered.body(row).orElseThrow().payload()))
                .containsExactly("old", "x".repeat(5000));
        assertThat(delivered.delete(rest)).isEqualTo(2);
        assertThat(delivered.body(rest.get(1))).isEmpty();
        assertThat(kept()).containsExactly("young");
    }

    @Test
    void movesDeliveredEventsAndDeadLettersToTheArchiveOnce() {
        deliver(NOW - 1, many(300, i -> row(FIFO, "delivered")));
        deadLetter("dead");
        List<ArchivableRow> expired = delivered.before(NOW, 1000);

        assertThat(delivered.moveToArchive(expired)).isEqualTo(300);
        assertThat(delivered.moveToArchive(expired)).isZero();
        assertThat(dead.moveToArchive(dead.before(NOW, 1000))).isEqualTo(1);

        assertThat(kept()).isEmpty();
        assertThat(node.dead(Filter.all()).count()).isZero();
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_archive WHERE reason IS NULL AND ended_at = " + (NOW - 1)))
                .isEqualTo("300");
        assertThat(node.sql("SELECT payload FROM outbox_archive WHERE reason = 'HANDLER_FAILED'"))
                .isEqualTo("dead");
    }

    @Test
    void keepsAWholeBatchWhenTheArchiveRefusesItsLastRow() {
        List<NewRow> last = List.of(row(FIFO, "last"));
        deliver(NOW - 1, last);
        delivered.moveToArchive(delivered.before(NOW, 1));
        deliver(NOW - 1, last);
        deliver(NOW - 2, many(300, i -> row(FIFO, "earlier")));

        assertThatThrownBy(() -> delivered.moveToArchive(delivered.before(NOW, 1000)))
                .hasMessageContaining("failed");

        assertThat(kept()).hasSize(301);
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_archive")).isEqualTo("1");
    }

    @Test
    void sparesALetterThatWasReplayedAndHasDiedAgain() {
        deadLetter("twice");
        List<ArchivableRow> expired = dead.before(NOW + 1, 10);
        assertThat(expired)
                .extracting(ArchivableRow::reason, ArchivableRow::attempts, ArchivableRow::failure)
                .containsExactly(tuple("HANDLER_FAILED", 1, FAILURE));
        node.dead(Filter.all()).replay();
        node.clock.set(NOW + 5);
        store.deadLetter(node.ordered().get(0), FAILURE, Reason.HANDLER_FAILED);

        assertThat(dead.delete(expired)).isZero();

        assertThat(node.dead(Filter.all()).count()).isEqualTo(1);
    }

    @Test
    void remembersWhenArchivalBeganAndHowFarItCame() {
        ArchivalProgress progress = node.database.archivalProgress();

        assertThat(progress.read(NOW)).isEqualTo(new Times(NOW, 0));
        assertThat(progress.read(NOW + 5)).isEqualTo(new Times(NOW, 0));

        progress.write(new Times(NOW + 7, NOW + 6));
        assertThat(progress.read(NOW + 9)).isEqualTo(new Times(NOW + 7, NOW + 6));
    }

    private void deliver(long time, List<NewRow> rows) {
        node.clock.set(time);
        node.fire(rows);
        assertThat(store.acknowledge(node.ordered())).isTrue();
    }

    private void deadLetter(String payload) {
        node.fire(row(FIFO, payload));
        store.deadLetter(node.ordered().get(0), FAILURE, Reason.HANDLER_FAILED);
    }

    private Outbox.Selection<DeliveredEvent> history(Filter filter) {
        return node.history(filter);
    }

    private List<String> kept() {
        return history(Filter.all()).list().stream()
                .map(entry -> entry.event().payload())
                .toList();
    }
}
