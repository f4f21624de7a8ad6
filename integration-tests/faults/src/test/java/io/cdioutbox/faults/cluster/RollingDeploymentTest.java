package io.cdioutbox.faults.cluster;

import static io.cdioutbox.Ordering.PER_KEY;
import static io.cdioutbox.faults.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two versions of an application are two sets of classes here, with the same stored names. */
class RollingDeploymentTest {
    @AutoClose
    final Cluster cluster = Cluster.on(Servers.POSTGRESQL.get());

    @Test
    void theOldVersionSpendsNoAttemptOnTheRowsOfANewHandler() {
        OutboxNode old = cluster.start("old", Notes.application());
        OutboxNode next = cluster.start("next", Notes.application().beans(NewHandlers.class));
        Cluster.awaitShared(old, Notes.QUEUE, 2);

        old.fire(Note.onEveryKey(1, 1).toArray());
        next.fire(Note.onEveryKey(2, 3).toArray());
        old.fire(Note.onEveryKey(4, 4).toArray());

        cluster.awaitDrained();
        Cluster.assertOnceAndInOrder(linesOf("write"), Note.onEveryKey(1, 4));
        Cluster.assertOnceAndInOrder(linesOf("same-queue"), Note.onEveryKey(2, 3));
        Cluster.assertOnceAndInOrder(linesOf("own-queue"), Note.onEveryKey(2, 3));
        assertThat(cluster.journal()).extracting(Journal.Line::attempt).containsOnly(1);
    }

    @Test
    void rowsOfAHandlerThatWasRolledBackHoldTheirLanesUntilItReturns() {
        try (OutboxNode next = cluster.start(
                "next", Notes.application().beans(NewHandlers.class).setting("outbox.worker.enabled", "false"))) {
            next.fire(Note.onEveryKey(1, 1).toArray());
        }
        OutboxNode old = cluster.start("old", Notes.application());
        old.fire(Note.onEveryKey(2, 2).toArray());
        old.outbox().dispatch();
        assertThat(old.outbox().statistics().queue(Notes.QUEUE).orphaned()).isEqualTo(Note.KEYS);
        assertThat(cluster.journal()).noneMatch(line -> line.note().number() == 2);

        cluster.start("next", Notes.application().beans(NewHandlers.class));

        cluster.awaitDrained();
        Cluster.assertOnceAndInOrder(linesOf("write"), Note.onEveryKey(1, 2));
        Cluster.assertOnceAndInOrder(linesOf("same-queue"), Note.onEveryKey(1, 1));
        assertThat(cluster.journal()).extracting(Journal.Line::attempt).containsOnly(1);
    }

    @Test
    void aNewSubtypeAndANewEnumConstantWaitInTheirLanesForTheNewVersion() {
        OutboxNode old = cluster.start("old", Application.of(Version1.class));
        OutboxNode next = cluster.start("next", Application.of(Version2.class));
        Cluster.awaitShared(next, "payments", 2);

        List<Note> notes = Note.onEveryKey(1, 3);
        next.fire(notes.stream().map(Version2::paymentFor).toArray());
        eventually().until(() -> next.outbox().statistics().queue("payments").blockedLanes() > 0);
        eventually()
                .until(() -> linesOf("book")
                                .filter(line -> line.note().number() == 1)
                                .count()
                        == Note.KEYS);
        old.close();

        cluster.assertDelivered(notes);
        assertThat(cluster.journal())
                .filteredOn(line -> line.node().equals("old"))
                .isNotEmpty()
                .allMatch(line -> line.note().number() == 1);
    }

    @Test
    void aHandlerThatMovesToAnotherQueueKeepsItsOrder() {
        OutboxNode old = cluster.start("old", Notes.application());
        old.outbox().pause(Notes.QUEUE);
        old.fire(Note.onEveryKey(1, 2).toArray());
        OutboxNode next = cluster.start("next", Application.of(Moved.class));
        next.fire(Note.onEveryKey(3, 3).toArray());
        old.fire(Note.onEveryKey(4, 4).toArray());
        next.outbox().dispatch();
        assertThat(cluster.journal()).isEmpty();

        old.outbox().resume(Notes.QUEUE);
        next.fire(Note.onEveryKey(5, 5).toArray());
        old.fire(Note.onEveryKey(6, 6).toArray());
        old.close();
        next.fire(Note.onEveryKey(7, 7).toArray());

        cluster.assertDelivered(Note.onEveryKey(1, 7));
    }

    @Test
    void theOldVersionKnowsOfAMoveBeforeTheNewOneFires() {
        OutboxNode old = cluster.start("old", Notes.application().beans(Markers.class));
        Cluster.awaitShared(old, Notes.QUEUE, 1);
        var notes = List.of(new Note("key", 1), new Note("key", 2));

        cluster.start("next", Application.of(Moved.class, FiringAtStart.class).bean(OutboxNode.class, old));

        cluster.assertDelivered(notes);
    }

    @Test
    void twoApplicationsOnTheSameTablesNeitherLoseNorRunEachOthersEvents() {
        OutboxNode ours = cluster.start("ours", Notes.application());
        OutboxNode theirs = cluster.start("theirs", Application.of(NewHandlers.class));

        for (int number = 1; number <= 2; number++) {
            ours.fire(Note.onEveryKey(number, number).toArray());
            theirs.fire(Note.onEveryKey(-number, -number).toArray());
        }

        cluster.awaitDrained();
        List<Note> theirNotes = Stream.of(-1, -2)
                .flatMap(number -> Note.onEveryKey(number, number).stream())
                .toList();
        Cluster.assertOnceAndInOrder(linesOf("write"), Note.onEveryKey(1, 2));
        Cluster.assertOnceAndInOrder(linesOf("same-queue"), theirNotes);
        Cluster.assertOnceAndInOrder(linesOf("own-queue"), theirNotes);
        assertThat(cluster.journal()).extracting(Journal.Line::attempt).containsOnly(1);
    }

    @Test
    void aNewerSchemaWorksWhereItSaysSo() {
        OutboxNode running = cluster.start("running", Notes.application());
        running.fire(Note.onEveryKey(1, 1).toArray());
        cluster.database.execute(
                "ALTER TABLE outbox_delivery ADD COLUMN novelty text",
                "INSERT INTO outbox_schema_version VALUES (98, 1, '1.0.0')");

        running.fire(Note.onEveryKey(2, 2).toArray());
        cluster.start("restarted", Notes.application())
                .fire(Note.onEveryKey(3, 3).toArray());

        cluster.assertDelivered(Note.onEveryKey(1, 3));
    }

    @Test
    void aSchemaThatIsTooNewIsRefusedWithBothVersions() {
        cluster.startWithoutWorker().outbox().statistics();
        cluster.database.execute("INSERT INTO outbox_schema_version VALUES (99, 99, '9.0.0')");

        assertThatThrownBy(() -> cluster.start("old", Notes.application()))
                .hasMessageContaining("schema version 99, which needs cdi-outbox 9.0.0")
                .hasMessageContaining("it knows schema version ");
    }

    private Stream<Journal.Line> linesOf(String handler) {
        return cluster.journal().stream().filter(line -> line.handler().equals(handler));
    }

    @ApplicationScoped
    static class NewHandlers {
        @Durable(name = "same-queue", queue = Notes.QUEUE, ordering = PER_KEY)
        void inTheSameQueue(@Observes Note note, Journal journal) {
            journal.write(note);
        }

        @Durable(name = "own-queue")
        void inItsOwnQueue(@Observes Note note, Journal journal) {
            journal.write(note);
        }
    }

    /** Fires at the earliest moment, and then has the old node fire the next event of the key. */
    @ApplicationScoped
    static class FiringAtStart {
        void on(@Observes Startup startup, UserTransaction transaction, Event<Note> notes, OutboxNode old)
                throws Exception {
            transaction.begin();
            notes.fire(new Note("key", 1));
            transaction.commit();
            old.fire(new Note("key", 2));
            // The old node has had its turn at the note once it has run two later events, one after the other. A
            // dispatch would tell it of the move.
            for (int i = 0; i < 2; i++) {
                old.fire(new Marker());
                assertThat(old.bean(Markers.class).awaitOne()).isTrue();
            }
        }
    }

    record Marker() {}

    @ApplicationScoped
    static class Markers {
        private final Semaphore handled = new Semaphore(0);

        @Durable(name = "mark", queue = "markers")
        void on(@Observes Marker marker) {
            handled.release();
        }

        boolean awaitOne() throws InterruptedException {
            return handled.tryAcquire(3, TimeUnit.MINUTES);
        }
    }

    @ApplicationScoped
    static class Moved {
        @Durable(name = "write", queue = "elsewhere", ordering = Ordering.FIFO)
        void write(@Observes Note note, Journal journal) {
            journal.write(note);
        }
    }
}
