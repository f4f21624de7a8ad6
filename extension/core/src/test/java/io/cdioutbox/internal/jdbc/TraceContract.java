package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The frames of equal stack traces are stored once, and every reader gives whole traces. */
abstract class TraceContract {
    private static final long TWO_DAYS = Duration.ofDays(2).toMillis();

    private final Node node;
    private final RowStore store;

    TraceContract(Node node) {
        this.node = node;
        store = node.database.storeWithHistory(row -> true);
    }

    @Test
    void storesEqualFramesOnceAndNoMessageWithThem() {
        List<Failure> failures = List.of(
                failure("Mail", "Ann\r\n\tat Baker Street (London)\n"), failure("Mail", HOSTILE + "\n\tat home\n"));
        node.fire(row(1, "a"), row(2, "b"));
        List<Row> rows = node.ordered();
        for (int i = 0; i < rows.size(); i++) {
            store.postpone(rows.get(i), share(failures.get(i)), NOW);
        }

        assertThat(frameCount()).isEqualTo(1);
        assertThat(node.sql("SELECT frames FROM outbox_trace")).doesNotContain("Ann", "Baker", "home", "Refused");
        assertThat(node.sql("SELECT last_trace FROM outbox_delivery WHERE lane = 1"))
                .contains("Ann", "Caused by: java.io.IOException: down", "Mail.send")
                .doesNotContain("Worker.run");
        assertThat(node.waiting(Filter.all()).list())
                .extracting(WaitingEvent::lastFailure)
                .containsExactlyInAnyOrderElementsOf(failures);
        assertThat(node.waiting(Filter.all()).blockedLanes().list())
                .extracting(lane -> lane.head().lastFailure())
                .containsExactlyInAnyOrderElementsOf(failures);
    }

    @Test
    void theStoredFormOfASharedTraceIsFixed() {
        String frame = "\tat a.B.c(B.java:1)\n";

        Failure stored = share(new Failure("E", "E: m\n" + frame.repeat(9)));

        assertThat(stored.trace())
                .isEqualTo(
                        "E: m\n" + frame + "\tat ... further frames in outbox_trace#247533d698317a72831f00cd4f26bd70");
        assertThat(node.sql("SELECT frames FROM outbox_trace")).isEqualTo("\n\n" + frame.repeat(8));
    }

    @Test
    void aTraceStaysWholeWhereverItsRowMoves() {
        Failure failure = failure("Mail", "busy");
        node.fire(row(UNORDERED, "a"), row(FIFO, "b"));
        store.postpone(node.unordered().get(0), share(failure), NOW);
        store.postpone(node.ordered().get(0), share(failure), NOW);
        store.promote(QUEUE, NOW, 10);
        store.acknowledge(node.unordered());
        node.waiting(Filter.all()).setAside();

        assertThat(node.history(Filter.all()).list())
                .extracting(DeliveredEvent::lastFailure)
                .containsExactly(failure);
        assertThat(node.dead(Filter.all()).list())
                .extracting(DeadLetter::lastFailure)
                .containsExactly(failure);
        for (ArchivableRows table : List.of(node.database.deliveredRows(), node.database.deadRows())) {
            List<ArchivableRow> expired = table.before(NOW + 1, 10);
            assertThat(expired).extracting(ArchivableRow::failure).containsExactly(failure);
            assertThat(table.moveToArchive(expired)).isEqualTo(1);
            assertThat(node.sql("SELECT last_trace FROM outbox_archive")).isEqualTo(failure.trace());
            node.sql("DELETE FROM outbox_archive");
        }
    }

    @Test
    void aWholeTraceAndASharedOneHaveTheSameCause() {
        Failure failure = failure("Mail", "order 1");
        die(failure);
        DeadLetter.Cause whole = node.dead(Filter.all()).causes().get(0);
        node.dead(Filter.all()).discard();

        die(share(failure));
        assertThat(node.dead(Filter.all()).causes()).singleElement().satisfies(cause -> {
            assertThat(cause.id()).isEqualTo(whole.id());
            assertThat(cause.example()).isEqualTo(failure);
        });

        die(failure);
        node.clock.set(NOW + 5);
        die(share(failure));
        assertThat(node.dead(Filter.all().cause(whole.id())).causes())
                .singleElement()
                .satisfies(cause -> {
                    assertThat(cause.count()).isEqualTo(3);
                    assertThat(cause.lastDeadAt().toEpochMilli()).isEqualTo(NOW + 5);
                    assertThat(cause.messagesVary()).isFalse();
                });
    }

    @Test
    void findsTheCausesOfLettersWhoseMessagesAllDiffer() {
        node.fire(many(600, i -> row(FIFO, "")));
        node.waiting(Filter.all()).setAside();
        node.sql("UPDATE outbox_dead_letter SET reason = 'HANDLER_FAILED', last_exception = 'E', last_trace = id");

        assertThat(node.dead(Filter.all()).causes()).singleElement().satisfies(cause -> {
            assertThat(cause.count()).isEqualTo(600);
            assertThat(cause.messagesVary()).isTrue();
        });
    }

    @Test
    void deletesOnlyFramesThatAreOldAndThatNoTableRefersTo() {
        List<Failure> shared = Stream.of("Archived", "Dead", "Delivered", "Waiting", "Unused", "UsedAgain")
                .map(type -> share(failure(type, "x")))
                .toList();
        die(shared.get(0));
        ArchivableRows dead = node.database.deadRows();
        dead.moveToArchive(dead.before(NOW + 1, 10));
        // As a node of release 1.0.0 leaves it.
        node.sql("UPDATE outbox_archive SET last_trace = '"
                + shared.get(0).trace().substring(shared.get(0).trace().indexOf('#')) + "'");
        die(shared.get(1));
        fail(shared.get(2));
        store.acknowledge(node.ordered());
        fail(shared.get(3));
        assertThat(node.database.deleteUnusedFrames(0)).isZero();

        node.clock.addAndGet(TWO_DAYS);
        share(failure("UsedAgain", "x"));
        assertThat(node.database.deleteUnusedFrames(5)).isZero();
        assertThat(node.database.deleteUnusedFrames(4)).isEqualTo(1);

        assertThat(frameCount()).isEqualTo(5);
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_trace WHERE frames LIKE '%Unused%' OR used_at = " + NOW))
                .isEqualTo("0");
        share(failure("Unused", "x"));
        assertThat(frameCount()).isEqualTo(6);
    }

    @Test
    void aRowWhoseFramesWereDeletedByHandStillShowsItsMessages() {
        fail(share(failure("Mail", "busy")));
        node.sql("DELETE FROM outbox_trace");

        assertThat(node.waiting(Filter.all()).list().get(0).lastFailure().trace())
                .contains("busy", "Mail.send", "down");
    }

    @Test
    void sharesNothingInATransactionNorOfAShortTrace() {
        Failure failure = failure("Mail", "busy");
        var brief = new Failure("E", "E\n\tat A.b(A.java:1)\n\tat A.c(A.java:2)\n");

        Node.JTA.run(() -> assertThat(share(failure)).isEqualTo(failure));
        assertThat(share(brief)).isEqualTo(brief);
        assertThat(frameCount()).isZero();
    }

    private Failure share(Failure failure) {
        return store.shareFrames(failure, line -> line.contains(".java:") || line.contains("Worker.run"));
    }

    private int frameCount() {
        return Integer.parseInt(node.sql("SELECT COUNT(*) FROM outbox_trace"));
    }

    private void fail(Failure failure) {
        node.fire(row(FIFO, ""));
        store.postpone(node.ordered().get(0), failure, NOW);
    }

    private void die(Failure failure) {
        node.fire(row(FIFO, ""));
        store.deadLetter(node.ordered().get(0), failure, Reason.HANDLER_FAILED);
    }

    private static Failure failure(String type, String message) {
        String frames = "\tat shop.war//com.shop.%1$s.send(%1$s.java:7)\n".formatted(type)
                + "\tat java.base/java.lang.Worker.run(Unknown Source)\n".repeat(5);
        return new Failure(
                "Refused", "Refused: " + message + "\n" + frames + "Caused by: java.io.IOException: down\n" + frames);
    }
}
