package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

abstract class HistoryReplayContract {
    private final Node node;
    private final RowStore store;
    private final Outbox.History history;

    HistoryReplayContract(Node node) {
        this.node = node;
        store = node.database.storeWithHistory(row -> true);
        history = node.history(Filter.all());
    }

    @Test
    void storesEachEventOnceAndInOrderEvenAfterAFailure() {
        List<String> events = many(100, n -> n == 7 ? HOSTILE.repeat(200) : "event " + n);
        var rows = new ArrayList<NewRow>();
        for (int n = 0; n < events.size(); n++) {
            rows.addAll(copies(events.get(n), NOW + n, "a", "b", "c"));
        }
        deliver(rows);

        assertThatIllegalStateException()
                .isThrownBy(() -> history.replayTo("new", count -> {
                    throw new IllegalStateException();
                }));
        int first = node.ordered().size();

        assertThat(first).isBetween(1, 99);
        assertThat(history.replayTo("new")).isEqualTo(100 - first);
        assertThat(history.replayTo("renamed,new")).isZero();
        assertThat(waiting()).isEqualTo(events);
    }

    /** The event that overtook is more than a page away, and an unordered handler got the late one first. */
    @Test
    void keepsTheOrderInWhichALaneDelivered() {
        deliverAt(1, "mail", UNORDERED, 0, "late");
        deliverAt(3, QUEUE, 7, 0, "late");
        deliverAt(4, QUEUE, 7, 1, "later");
        deliver(many(300, n -> copies("other", NOW + 2, "old").get(0)));
        deliverAt(2, QUEUE, 7, 3, "first");
        deliverAt(5, QUEUE, 7, 3, "last");

        assertThat(history.replayTo("new")).isEqualTo(304);

        assertThat(waiting())
                .filteredOn(event -> !event.equals("other"))
                .containsExactly("first", "late", "later", "last");
    }

    @Test
    void keepsTheOrderOfFiringBetweenLanesAndPrefersALaneThatKnowsTheOrder() {
        deliverAt(9, "slow", 7, 0, "placed");
        deliverAt(1, "fast", 7, 1, "paid");
        deliverAt(2, "batch", 8, 2, "sent");
        deliverAt(2, "batch", 8, 3, "packed");
        deliverAt(4, "single", 8, 3, "packed");
        deliverAt(5, "single", 8, 2, "sent");

        history.replayTo("new");

        assertThat(waiting()).containsExactly("placed", "paid", "packed", "sent");
    }

    /** Delivers an event to the handler of a queue, which has the queue's name. */
    private void deliverAt(long deliveredAt, String queue, long lane, long firedAfter, String payload) {
        NewRow row = row(queue, queue, lane, NOW + firedAfter, new Body(null, payload));
        node.fire(row);
        node.clock.set(NOW + deliveredAt);
        store.acknowledge(
                lane == UNORDERED
                        ? store.readUnordered(queue, 0, Shards.ALL, Set.of(), 1)
                        : store.readRange(queue, lane, Long.MAX_VALUE, 1));
    }

    @Test
    void keepsEqualEventsOfOneMillisecondApart() {
        deliver(copies("tick", NOW, "a", "b", "a", "b", "a"));

        assertThat(history.replayTo("new")).isEqualTo(3);
        assertThat(history.replayTo("new")).isZero();
        store.acknowledge(node.ordered());
        assertThat(history.replayTo("newer")).isEqualTo(3);
    }

    @Test
    void skipsWhatWasFiredForTheHandlerWhereverThatIsNow() {
        String large = "waiting".repeat(1000);
        deliver(Stream.of("missed", "delivered", "dead", large)
                .flatMap(event -> copies(event, NOW, "old").stream())
                .toList());
        deliver(copies("delivered", NOW, "new"));
        node.fire(copies("dead", NOW, "former"));
        node.waiting(Filter.all()).setAside();
        node.fire(copies(large, NOW, "new"));

        assertThat(node.history(Filter.all().handler("old")).replayTo("new,former"))
                .isOne();

        assertThat(waiting()).containsExactlyInAnyOrder(large, "missed");
    }

    /** The handler's backlog is read in pages of 10,000, of which the first ends within a millisecond. */
    @Test
    void skipsWhatWaitsAnywhereInALongBacklog() {
        IntFunction<Long> firedAt = n -> NOW + n / 3;
        deliver(Stream.of(0, 9_998, 9_999, 10_001, 10_020, 10_050)
                .flatMap(n -> copies("event " + n, firedAt.apply(n), "old").stream())
                .toList());
        node.fire(
                many(10_030, n -> copies("event " + n, firedAt.apply(n), "new").get(0)));

        assertThat(history.replayTo("new")).isOne();
    }

    @Test
    void twoCallsAtOnceStoreEachEventOnceAndInOrder() {
        List<String> events = many(20, n -> "event " + n);
        deliver(many(20, n -> copies(events.get(n), NOW + n, "old").get(0)));

        try (Node peer = node.peer(2)) {
            List<Long> counts = Node.atOnce(2, n -> peer.history(Filter.all()).replayTo("new"));
            assertThat(counts.get(0) + counts.get(1)).isEqualTo(20);
        }
        assertThat(waiting()).isEqualTo(events);
    }

    @Test
    void doesNotBringBackAnEventThatIsErasedMeanwhile() {
        deliver(copies("bob", NOW, "old"));
        deliver(copies("ann", NOW + 1, "old"));
        deliver(copies("eve", NOW + 2, "old"));
        // The replay asks this after it has read a page.
        var target = new RenamingTarget("new") {
            @Override
            public boolean observes(String storedType) {
                node.erase(Filter.all().payloadContaining("ann"));
                return true;
            }
        };

        assertThat(node.database
                        .history(Node.criteria(Filter.all()), name -> target, () -> {})
                        .replayTo("new"))
                .isEqualTo(2);
    }

    private static List<NewRow> copies(String payload, long firedAt, String... handlers) {
        return Stream.of(handlers)
                .map(handler -> row(QUEUE, handler, FIFO, firedAt, new Body(null, payload)))
                .toList();
    }

    private void deliver(List<NewRow> rows) {
        node.fire(rows);
        store.acknowledge(node.ordered());
    }

    /** In the order of the lane. */
    private List<String> waiting() {
        return node.ordered().stream()
                .map(row -> (row.body() != null ? row.body() : store.body(row).orElseThrow()).payload())
                .toList();
    }
}
