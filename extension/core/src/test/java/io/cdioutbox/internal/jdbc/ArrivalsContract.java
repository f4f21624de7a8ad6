package io.cdioutbox.internal.jdbc;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.Arrivals.Arrival;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Events that cross from another store arrive once, and in order. */
abstract class ArrivalsContract {
    private final Node node;
    private final Arrivals arrivals;

    ArrivalsContract(Node node) {
        this.node = node;
        arrivals = node.database.arrivals();
    }

    @Test
    void repeatsAreDroppedAndTheOthersKeepTheirOrderAndIds() {
        List<Arrival> sent = sent(100);

        assertThat(arrivals.receive(sent.subList(0, 40), () -> {}))
                .containsExactly(new Hint(Rows.QUEUE, Hint.Kind.LANE, Lanes.FIFO));
        assertThat(arrivals.receive(sent.subList(0, 40), () -> {})).isEmpty();
        assertThat(arrivals.receive(sent.subList(39, 40), () -> {})).isEmpty();
        assertThat(arrivals.receive(sent.subList(20, 100), () -> {})).hasSize(1);

        assertHasArrived(sent);
    }

    @Test
    void twoNodesThatSendTheSameRowsAtOnceStoreThemOnce() {
        int rounds = 10;
        List<Arrival> sent = sent(10 * rounds);

        try (Node peer = node.peer(1)) {
            List<Arrivals> senders = List.of(arrivals, peer.database.arrivals());
            for (int round = 0; round < rounds; round++) {
                var start = new CyclicBarrier(2);
                List<Arrival> rows = sent.subList(10 * round, 10 * round + 10);
                Node.atOnce(2, sender -> {
                    await(start);
                    return senders.get(sender).receive(sender == 0 ? rows.subList(0, 6) : rows, () -> {});
                });
            }
        }

        assertHasArrived(sent);
    }

    @Test
    void aReceiptOutlivesEveryCleanUpUntilItIsReleasedAndThenADay() {
        List<Arrival> sent = sent(2);
        arrivals.receive(sent, () -> {});

        assertThat(cleanUpAfter(Duration.ofDays(3650))).isZero();
        assertThat(arrivals.receive(sent, () -> {})).isEmpty();

        arrivals.release(List.of(sent.get(0).receipt()));
        assertThat(cleanUpAfter(Duration.ofDays(1))).isZero();
        assertThat(arrivals.receive(sent, () -> {})).isEmpty();
        assertThat(cleanUpAfter(Duration.ofSeconds(2))).isOne();
        assertThat(arrivals.receive(sent.subList(1, 2), () -> {})).isEmpty();
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_event_id")).isEqualTo("1");
    }

    /** Cleans up as a node does with {@code outbox.event-id.retention=1s}. */
    private int cleanUpAfter(Duration wait) {
        return node.database.forgetEventIds(node.clock.addAndGet(wait.toMillis()) - 1000, 100);
    }

    private void assertHasArrived(List<Arrival> sent) {
        assertThat(node.ordered().stream().map(row -> row.envelope().deliveryId()))
                .containsExactlyElementsOf(sent.stream()
                        .map(arrival -> arrival.row().envelope().deliveryId())
                        .toList());
    }

    private static List<Arrival> sent(int count) {
        return Rows.many(count, number -> new Arrival("receipt " + number, Rows.row(Lanes.FIFO, "event " + number)));
    }

    private static void await(CyclicBarrier barrier) {
        try {
            barrier.await(1, MINUTES);
        } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }
}
