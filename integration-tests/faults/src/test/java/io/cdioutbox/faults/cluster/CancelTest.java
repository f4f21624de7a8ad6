package io.cdioutbox.faults.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.faults.NodeProcess;
import io.cdioutbox.testing.OutboxNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** For each event, either its cancel commits or its handler does, whichever nodes they run on. */
class CancelTest {
    private static final int CUSTOMERS = 6;
    private static final int ORDERS = 25;

    @Test
    void aCancelWinsIfTheHandlersNodeIsKilledBeforeItsCommit(@TempDir Path directory) throws Exception {
        try (Cluster cluster = Cluster.on(Servers.POSTGRESQL.get())) {
            var signals = new Signals(directory);
            NodeProcess victim = cluster.launch("victim", NotesNode.class, signals.jvmOption());
            OutboxNode firing = cluster.startWithoutWorker();
            firing.transaction(firing.outbox().event(NotesNode.SLOW_TO_COMMIT).replacing("name")::fire);
            signals.await(NotesNode.WAITING);

            var cancelled = CompletableFuture.supplyAsync(() -> firing.outbox().cancel(Note.class, "name"));
            victim.kill();

            assertThat(cancelled.join()).isTrue();
            cluster.assertDelivered(List.of());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void cancelsAndReplacementsRaceTheHandlersOfTwoNodes(Servers server) throws Exception {
        try (Cluster cluster = Cluster.on(server.get())) {
            Notes.Sequel slow = (note, delivery) -> Thread.sleep(2);
            List<OutboxNode> nodes =
                    List.of(cluster.start("a", Notes.application(slow)), cluster.start("b", Notes.application(slow)));
            Cluster.awaitShared(nodes.get(0), Notes.QUEUE, 2);

            List<Note> uncancelled = IntStream.range(0, CUSTOMERS)
                    .mapToObj(seed -> CompletableFuture.supplyAsync(
                            () -> placeAndPay(nodes, seed), task -> new Thread(task).start()))
                    .toList()
                    .stream()
                    .flatMap(customer -> customer.join().stream())
                    .toList();

            cluster.awaitDrained();
            assertThat(cluster.journal().stream().map(Journal.Line::note).filter(note -> note.number() == 2))
                    .containsExactlyInAnyOrderElementsOf(uncancelled);
            assertThat(cluster.database.column("SELECT copies FROM outbox_name"))
                    .isEmpty();
        }
    }

    /** Fires two events under each name, and cancels after a moment. Returns the latest ones that it was too late for. */
    private static List<Note> placeAndPay(List<OutboxNode> nodes, int seed) {
        var random = new Random(seed);
        var tooLate = new ArrayList<Note>();
        for (int order = 0; order < ORDERS; order++) {
            String key = seed + "/" + order;
            for (int number = 1; number <= 2; number++) {
                OutboxNode node = nodes.get(random.nextInt(2));
                Duration delay = Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(10));
                node.transaction(
                        node.outbox().event(new Note(key, number)).delay(delay).replacing(key)::fire);
            }
            LockSupport.parkNanos(random.nextInt(20_000_000));
            if (!nodes.get(random.nextInt(2)).outbox().cancel(Note.class, key)) {
                tooLate.add(new Note(key, 2));
            }
        }
        return tooLate;
    }
}
