package io.cdioutbox.faults.cluster;

import static io.cdioutbox.faults.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.faults.NodeProcess;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.OutboxNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The rate is so slow that no handover takes an interval, and the test moves the clock to each turn. */
class RateTest {
    private static final Map<String, String> SETTINGS =
            Map.of("outbox.lease-duration", Cluster.LEASE.toString(), "outbox.queue." + Notes.QUEUE + ".rate", "1/h");

    private volatile Duration skipped = Duration.ZERO;

    @Test
    void aRateHoldsWhileNodesJoinDieAndLeave() throws Exception {
        try (Cluster cluster = Cluster.on(Servers.POSTGRESQL.get(), SETTINGS)) {
            NodeProcess victim = cluster.launch("victim", NotesNode.class);
            cluster.startWithoutWorker().fire(new Note("a", 1), new Note("b", 1), new Note("c", 1), new Note("d", 1));
            eventually().until(() -> !cluster.journal().isEmpty());

            OutboxNode second = join(cluster, "second");
            victim.kill();
            assertOneCallAtTheNextTurn(cluster, second, 1);

            OutboxNode third = join(cluster, "third");
            second.close();
            assertOneCallAtTheNextTurn(cluster, third, 2);

            assertThat(cluster.journal()).extracting(Journal.Line::node).containsExactly("victim", "second", "third");
        }
    }

    private OutboxNode join(Cluster cluster, String name) {
        return cluster.start(name, Notes.application().bean(OutboxClock.class, () -> Instant.now()
                .plus(skipped)));
    }

    /** A dispatch returns once the node has made every call that it may. */
    private void assertOneCallAtTheNextTurn(Cluster cluster, OutboxNode lastWorker, int callsSoFar) {
        Cluster.awaitShared(lastWorker, Notes.QUEUE, 1);
        lastWorker.outbox().dispatch();
        assertThat(cluster.journal()).hasSize(callsSoFar);

        skipped = skipped.plusMinutes(61);
        eventually().until(() -> cluster.journal().size() > callsSoFar);
        lastWorker.outbox().dispatch();
        assertThat(cluster.journal()).hasSize(callsSoFar + 1);
    }
}
