package io.cdioutbox.faults.cluster;

import static io.cdioutbox.faults.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.faults.NodeProcess;
import io.cdioutbox.testing.OutboxNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** At the default settings. The times are printed, for docs/cluster.md. */
class FailoverTest {
    private static final int BETWEEN_RENEWALS_MILLIS = 3000;
    private static final Duration PROMISED = Duration.ofSeconds(15);
    private static final Duration EARLIEST_END_OF_LEASE = Duration.ofSeconds(10).minusMillis(BETWEEN_RENEWALS_MILLIS);

    @AutoClose
    final Cluster cluster = Cluster.on(Servers.POSTGRESQL.get(), Map.of());

    @Test
    void aKilledNodesWorkMovesToAnother() {
        assertThat(failOver("kill -9", NodeProcess::kill)).isLessThan(PROMISED);
    }

    @Test
    void aStoppedNodesWorkMovesToAnother() {
        assertThat(failOver("a clean stop", NodeProcess::beginToStop)).isLessThan(EARLIEST_END_OF_LEASE);
    }

    /** Returns the time until the survivor owned all of the queue. */
    private Duration failOver(String cause, Consumer<NodeProcess> ending) {
        NodeProcess leaver = cluster.launch("leaver", NotesNode.class);
        OutboxNode survivor = cluster.start("survivor", Notes.application());
        leaver.awaitUp();
        Cluster.awaitShared(survivor, Notes.QUEUE, 2);
        // The node ends at any point between two renewals of its lease.
        eventually()
                .during(Duration.ofMillis(ThreadLocalRandom.current().nextInt(BETWEEN_RENEWALS_MILLIS)))
                .until(leaver::isAlive);

        long begun = System.nanoTime();
        ending.accept(leaver);
        Cluster.awaitShared(survivor, Notes.QUEUE, 1);
        Duration takeover = Duration.ofNanos(System.nanoTime() - begun);
        List<Note> notes = Note.onEveryKey(1, 1);
        survivor.fire(notes.toArray());
        cluster.awaitDrained();
        System.out.printf("Failover after %s: %.1f s%n", cause, (System.nanoTime() - begun) / 1e9);

        cluster.assertDelivered(notes);
        assertThat(cluster.journal()).extracting(Journal.Line::node).containsOnly("survivor");
        return takeover;
    }
}
