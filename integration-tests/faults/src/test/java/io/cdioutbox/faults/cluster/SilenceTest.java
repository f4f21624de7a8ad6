package io.cdioutbox.faults.cluster;

import static io.cdioutbox.faults.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.cdioutbox.Health;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.testing.OutboxNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** One connection carries nothing more, and is not reset. The cases run side by side, since each outwaits a limit. */
class SilenceTest {
    private static final Duration BOUND = Duration.ofMinutes(1);
    private static final String SURVEY = "WITH RECURSIVE";

    @Test
    void deliveryAndHealthAreBackWithinAMinute() {
        Map<String, List<String>> requests = Map.of(
                "a read", List.of("SELECT delivery_id"),
                "an acknowledgement", List.of("DELETE"),
                "a commit", List.of("DELETE", "COMMIT"),
                "the heartbeat", List.of("UPDATE public.outbox_lease"),
                "the health probe", List.of(SURVEY));

        assertAll(requests.entrySet().stream()
                .map(request -> CompletableFuture.runAsync(
                        () -> recovers(request.getKey(), request.getValue()), task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(outcome -> outcome::join));
    }

    private static void recovers(String name, List<String> request) {
        DatabaseServer server = Servers.POSTGRESQL.get();
        // With no polls, only the health probe takes a survey.
        String polls = request.contains(SURVEY) ? "1h" : "1s";
        try (var network = new TcpProxy(server.port());
                var cluster = Cluster.on(server, Map.of("outbox.poll-interval", polls))) {
            OutboxNode node = cluster.start(
                    "node",
                    Notes.application(),
                    cluster.database.at(network.port()).unprepared());
            Cluster.awaitShared(node, Notes.QUEUE, 1);
            node.outbox().dispatch();

            var silenced = network.silenceAt(request.toArray(String[]::new));
            node.fire(Note.onEveryKey(1, 1).toArray());
            eventually().until(() -> node.outbox().health() != null && silenced.isDone());

            eventually().atMost(BOUND).untilAsserted(() -> {
                assertThat(network.keepsAClientWaiting()).isFalse();
                Cluster.assertOnceAndInOrder(cluster.journal().stream(), Note.onEveryKey(1, 1));
                assertThat(node.outbox().health().status()).isEqualTo(Health.Status.UP);
            });
            node.fire(Note.onEveryKey(2, 2).toArray());
            cluster.assertDelivered(Note.onEveryKey(1, 2));
        } catch (Exception | AssertionError e) {
            throw new AssertionError("Silence under " + name, e);
        }
    }
}
