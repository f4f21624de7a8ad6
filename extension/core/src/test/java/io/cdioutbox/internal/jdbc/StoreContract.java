package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Node.atOnce;
import static io.cdioutbox.internal.jdbc.Node.elsewhere;
import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.delayed;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Ordering;
import io.cdioutbox.StoredEvent;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.HandlerPlacement;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Reservation;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

abstract class StoreContract {
    private final Node node;
    private final RowStore store;

    StoreContract(Node node) {
        this.node = node;
        this.store = node.store;
    }

    @Test
    void summarizesTheQueuesThatHaveRowsOrHoldsAndTheTimeInUtc() {
        assertThat(store.summary().occupied()).isEmpty();
        List<String> queues = List.of("a", "A", "a ", "a\t", "\u00e1", "ab", "\ud83d\ude00");
        queues.forEach(queue -> node.fire(many(3, i -> row(queue, HANDLER, i - 1, NOW, new Body(null, "")))));
        node.fire(delayed(FIFO, "parked", NOW));
        store.hold("a", 20);
        store.hold("a", 10);
        store.hold("b", 10);
        store.hold("b", 30);
        node.database.pause("c");
        store.hold("c", 10);
        node.database.pause("d");
        node.database.resume("d");

        RowStore.Summary summary = store.summary();

        assertThat(summary.occupied()).containsAll(queues).contains(QUEUE).hasSize(queues.size() + 1);
        assertThat(summary.heldUntil()).isEqualTo(Map.of("a", 20L, "b", 30L, "c", RowStore.Summary.PAUSED));
        assertThat(Math.abs(summary.databaseTime() - System.currentTimeMillis()))
                .isLessThan(600_000);
    }

    @Test
    void replacesAReservationOnlyIfItIsTheExpectedOne() {
        var first = new Reservation("a", 10);
        var second = new Reservation("b", 20);
        assertThat(store.reservation(QUEUE)).isEmpty();

        assertThat(store.replaceReservation(QUEUE, null, first)).isTrue();
        assertThat(store.replaceReservation(QUEUE, null, second)).isFalse();
        assertThat(store.replaceReservation(QUEUE, new Reservation("a", 11), second))
                .isFalse();
        assertThat(store.replaceReservation(QUEUE, new Reservation("b", 10), second))
                .isFalse();
        assertThat(store.reservation(QUEUE)).contains(first);
        assertThat(store.replaceReservation(QUEUE, first, second)).isTrue();

        assertThat(store.reservation(QUEUE)).contains(second);
        assertThat(store.reservation("other")).isEmpty();
    }

    @Test
    void findsTheOldestAndTheNewestHeadsThatMayRun() {
        long lastLane = Long.MAX_VALUE;
        node.fire(row(QUEUE, HANDLER, lastLane, NOW - 2, new Body(null, "oldest")));
        node.fire(row(QUEUE, HANDLER, UNORDERED, NOW - 1, new Body(null, "unordered")));
        node.fire(row(5, "blocked"), row(6, "retried"), row(7, "newest"), row(7, "behind"), row(5, "behind"));
        node.fire(delayed(8, "parked", NOW));
        store.postpone(store.readRange(QUEUE, 5, 5, 1).get(0), FAILURE, NOW + 20);
        store.postpone(store.readRange(QUEUE, 6, 6, 1).get(0), FAILURE, NOW + 5);

        assertThat(payloads(store.readOldest(QUEUE, Shards.ALL, NOW + 10, 9)))
                .containsExactly("oldest", "unordered", "newest", "retried");
        assertThat(payloads(store.readNewest(QUEUE, Shards.ALL, NOW + 10, 9)))
                .containsExactly("newest", "unordered", "oldest");
        assertThat(payloads(store.readNewest(QUEUE, Shards.ALL, NOW + 10, 1))).containsExactly("newest");
        assertThat(payloads(store.readNewest(QUEUE, Shards.NONE.with(Shards.of(lastLane, 0)), NOW + 10, 9)))
                .contains("oldest")
                .doesNotContain("newest");
        assertThat(store.readOldest("other", Shards.ALL, NOW, 9)).isEmpty();
    }

    @Test
    void readsUnorderedRowsFromAnIdOnByShardAndHandler() {
        node.fire(many(200, i -> row(QUEUE, "h" + i % 3, UNORDERED, NOW, new Body(null, "" + i))));
        node.fire(row(FIFO, "ordered"), delayed(UNORDERED, "parked", NOW));
        List<Row> all = node.unordered();
        long firstId = all.get(10).id();
        var shards = new Shards(1L | 1L << 33 | 1L << 60);

        assertThat(payloads(all)).isEqualTo(many(200, i -> "" + i));
        assertThat(store.readUnordered(QUEUE, firstId, Shards.ALL, Set.of(), 5)).isEqualTo(all.subList(10, 15));
        assertThat(store.readUnordered(QUEUE, 0, Shards.NONE, Set.of(), 5)).isEmpty();
        assertThat(store.readUnordered(QUEUE, firstId, shards, Set.of("h1", "H0", "x"), 200))
                .isEqualTo(all.stream()
                        .filter(row -> row.id() >= firstId && shards.has((int) (row.id() % Shards.COUNT)))
                        .filter(row -> !row.envelope().handler().equals("h1"))
                        .toList());
    }

    @Test
    void readsLanesFromTheirHeadsByLaneAndThenId() {
        node.fire(row(9, "9a"), row(5, "5a"), row(7, "7a"), row(5, "5b"), row(9, "9b"), row(4, "4a"), row(10, "10a"));
        node.fire(row("other", HANDLER, 5, NOW, new Body(null, "foreign")));

        assertThat(payloads(store.readRange(QUEUE, 5, 9, 10))).containsExactly("5a", "5b", "7a", "9a", "9b");
        assertThat(payloads(store.readRange(QUEUE, 5, 9, 3))).containsExactly("5a", "5b", "7a");
        assertThat(payloads(store.readLanes(QUEUE, List.of(5L, 6L, 9L), 3))).containsExactly("5a", "5b", "9a");
        assertThat(store.readLanes(QUEUE, LongStream.range(0, 3000).boxed().toList(), 10))
                .isEqualTo(node.ordered());
        assertThat(store.readLanes(QUEUE, List.of(), 3)).isEmpty();
    }

    @Test
    void readsSeveralQueuesAtOnceAsItReadsEachAlone() {
        assumeTrue(store.readsManyQueuesAtOnce());
        List<String> queues = List.of(QUEUE, "b\"{,}\\", "NULL", "\0 \uD800");
        node.fire(many(800, i -> row(queues.get(i % 4), HANDLER, i % 5 - 1, NOW, new Body(null, "" + i))));
        var random = new Random(7);

        for (int round = 0; round < 30; round++) {
            var pages = new ArrayList<QueuePage>();
            var expected = new ArrayList<Row>();
            for (String queue : queues) {
                int limit = 1 + random.nextInt(70);
                if (random.nextBoolean()) {
                    List<Long> lanes =
                            random.longs(3, 0, 6).sorted().distinct().boxed().toList();
                    pages.add(new QueuePage(queue, lanes, 0, Shards.ALL, limit));
                    expected.addAll(store.readLanes(queue, lanes, limit));
                } else {
                    long firstId = node.unordered().get(random.nextInt(30)).id();
                    Shards shards = random.nextBoolean() ? Shards.ALL : new Shards(random.nextLong()).and(Shards.ALL);
                    pages.add(new QueuePage(queue, List.of(UNORDERED), firstId, shards, limit));
                    expected.addAll(store.readUnordered(queue, firstId, shards, Set.of(), limit));
                }
            }
            assertThat(store.readPages(pages)).isNotEmpty().isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 700})
    void acknowledgesOnceAndOnlyWithItsTransaction(int count) {
        node.fire(many(count + 1, i -> row(i % 5, "" + i)));
        List<Row> rows = node.ordered().subList(0, count);

        JTA.rolledBack(() -> assertThat(store.acknowledge(rows)).isTrue());
        assertThat(store.acknowledge(rows)).isTrue();
        assertThat(store.acknowledge(rows)).isFalse();
        assertThat(node.ordered()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 30})
    void acknowledgesNoRowThatLiesBetweenThoseOfOneLane(int step) {
        node.fire(many(2 * step + 1, i -> row(FIFO, "" + i)));
        var rows = new ArrayList<>(node.ordered());
        List<Row> handled = List.of(rows.get(step), rows.get(0), rows.get(2 * step));
        rows.removeAll(handled);

        assertThat(store.acknowledge(handled)).isTrue();
        assertThat(node.ordered()).isEqualTo(rows);
    }

    @Test
    void refusesEveryChangeToARowThatHasChangedSinceItWasRead() {
        node.fire(row(FIFO, "changed"), row(FIFO, "same"));
        List<Row> rows = node.ordered();
        Row stale = rows.get(0);
        store.postpone(stale, FAILURE, NOW);
        Row current = node.ordered().get(0);

        assertThat(store.acknowledge(List.of(stale))).isFalse();
        assertThat(store.markStarted(rows, "node")).isFalse();
        assertThat(store.postpone(stale, FAILURE, NOW + 1)).isFalse();
        assertThat(store.holdEvent(stale, NOW + 1)).isFalse();
        assertThat(store.deadLetter(stale, FAILURE, Reason.HANDLER_FAILED)).isFalse();
        assertThat(store.acknowledge(rows)).isFalse();
        assertThat(node.ordered()).containsExactly(current);
        assertThat(node.dead(Filter.all()).count()).isZero();
    }

    @Test
    void marksStartsWithoutRaisingTheRevision() {
        node.fire(row(1, "a"), row(2, "b"), row(3, "c"));
        List<Row> rows = node.ordered();

        assertThat(store.markStarted(rows, "node")).isTrue();
        assertThat(store.markStarted(rows, "node")).isTrue();
        assertThat(store.markStarted(rows.subList(0, 1), null)).isTrue();

        assertThat(node.ordered()).extracting(Row::startedBy).containsExactly(null, "node", "node");
        assertThat(store.acknowledge(rows)).isTrue();
    }

    @Test
    void keepsAFailedOrderedRowAtTheHeadOfItsLane() {
        node.fire(row(FIFO, "head"), row(FIFO, "next"));
        Row head = node.ordered().get(0);
        store.markStarted(List.of(head), "node");

        assertThat(store.postpone(head, FAILURE, NOW + 5)).isTrue();

        assertThat(node.ordered().get(0))
                .isEqualTo(
                        new Row(head.id(), 1, 1, NOW + 5, FAILURE.exception(), null, head.envelope(), 4, head.body()));
    }

    @Test
    void holdsAnOrderedRowAtTheHeadOfItsLaneWithItsAttemptsAndItsFailure() {
        node.fire(row(FIFO, "head"), row(FIFO, "next"));
        store.postpone(node.ordered().get(0), FAILURE, NOW);
        Row head = node.ordered().get(0);
        store.markStarted(List.of(head), "node");

        assertThat(store.holdEvent(head, NOW + 5)).isTrue();

        assertThat(node.ordered().get(0))
                .isEqualTo(
                        new Row(head.id(), 2, 1, NOW + 5, FAILURE.exception(), null, head.envelope(), 4, head.body()));
    }

    @Test
    void parksAHeldUnorderedRowUntilItIsDue() {
        node.fire(row(UNORDERED, "held"));

        assertThat(store.holdEvent(node.unordered().get(0), NOW + 5)).isTrue();

        assertThat(node.unordered()).isEmpty();
        assertThat(store.promote(QUEUE, NOW + 4, 10).moved()).isZero();
        assertThat(store.promote(QUEUE, NOW + 5, 10).moved()).isEqualTo(1);
        assertThat(node.unordered()).extracting(Row::attempts).containsExactly(0);
    }

    @Test
    void parksAFailedUnorderedRowUntilItIsDue() {
        node.fire(row(UNORDERED, "x".repeat(5000)));
        Row failed = node.unordered().get(0);
        var failure = new Failure("E", HOSTILE + "\0".repeat(7900));
        store.postpone(failed, failure, NOW + 5);

        assertThat(node.unordered()).isEmpty();
        assertThat(store.promote(QUEUE, NOW + 4, 10)).isEqualTo(new RowStore.Promotion(0, NOW + 5));
        assertThat(store.promote(QUEUE, NOW + 5, 10)).isEqualTo(new RowStore.Promotion(1, Long.MAX_VALUE));

        Row back = node.unordered().get(0);
        assertThat(back.id()).isGreaterThan(failed.id());
        assertThat(back.envelope()).isEqualTo(failed.envelope());
        assertThat(back.attempts()).isEqualTo(1);
        assertThat(store.body(back)).contains(new Body(null, "x".repeat(5000)));
        assertThat(node.waiting(Filter.all()).list().get(0).lastFailure()).isEqualTo(failure);
    }

    @Test
    void promotesDelayedRowsToTheEndOfTheirLaneEarliestFirst() {
        node.fire(delayed(FIFO, "3", NOW + 3), delayed(FIFO, "1", NOW + 1), delayed(FIFO, "2", NOW + 1));
        node.fire(row(FIFO, "0"));

        assertThat(store.promote(QUEUE, NOW + 9, 2)).isEqualTo(new RowStore.Promotion(2, NOW + 3));
        assertThat(store.promote(QUEUE, NOW + 9, 2).moved()).isEqualTo(1);

        assertThat(payloads(node.ordered())).containsExactly("0", "1", "2", "3");
        assertThat(node.ordered()).extracting(Row::dueAt).containsExactly(0L, NOW + 1, NOW + 1, NOW + 3);
    }

    @Test
    void movesEachRowOnceWhenNodesPromoteTogether() {
        node.fire(many(600, i -> delayed(FIFO, "" + i, NOW + i)));
        try (Node peer = node.peer(4)) {
            List<Integer> moved = atOnce(
                    4,
                    i -> unlessContended(
                            () -> peer.store.promote(QUEUE, NOW + 600, 600).moved()));
            assertThat(moved.stream().mapToInt(i -> i).sum()).isLessThanOrEqualTo(600);
        }
        assertThat(payloads(node.ordered())).isEqualTo(many(600, i -> "" + i));
    }

    @Test
    void deadLettersARowWithItsLastAttemptOnlyWithItsTransaction() {
        node.fire(row(QUEUE, HANDLER, 7, NOW - 1, new Body(HOSTILE, HOSTILE)));
        Row row = node.ordered().get(0);

        JTA.rolledBack(() -> store.deadLetter(row, FAILURE, Reason.HANDLER_FAILED));
        assertThat(store.deadLetter(row, FAILURE, Reason.COMMIT_FAILED)).isTrue();

        String id = row.envelope().deliveryId();
        var event = new StoredEvent(
                id, QUEUE, HANDLER, "OrderPlaced", 1, HOSTILE, Instant.ofEpochMilli(NOW - 1), Map.of(), HOSTILE);
        assertThat(node.ordered()).isEmpty();
        assertThat(node.dead(Filter.all()).list())
                .containsExactly(new DeadLetter(event, Reason.COMMIT_FAILED, 1, Instant.ofEpochMilli(NOW), FAILURE));
    }

    @Test
    void findsThePlacementsOfParkedRowsToo() {
        node.fire(row(UNORDERED, ""), row(1, ""), row(Long.MAX_VALUE, ""), delayed(FIFO, "", NOW));

        assertThat(store.placements())
                .containsExactlyInAnyOrder(
                        new HandlerPlacement(HANDLER, QUEUE, Ordering.NONE),
                        new HandlerPlacement(HANDLER, QUEUE, Ordering.PER_KEY),
                        new HandlerPlacement(HANDLER, QUEUE, Ordering.FIFO));
    }

    @Test
    void findsAnEarlierRowOfTheGivenHandlersInALane() {
        node.fire(row(5, ""));
        long id = node.ordered().get(0).id();

        assertThat(store.hasEarlier(QUEUE, 5, Set.of("x", HANDLER), id + 1)).isTrue();
        assertThat(store.hasEarlier(QUEUE, 5, Set.of(HANDLER), id)).isFalse();
        assertThat(store.hasEarlier(QUEUE, 6, Set.of(HANDLER), id + 1)).isFalse();
        assertThat(store.hasEarlier(QUEUE, 5, Set.of("x"), id + 1)).isFalse();
        assertThat(store.hasEarlier(QUEUE, 5, Set.of(), id + 1)).isFalse();
    }

    @Test
    void givesUpOnARowThatAnotherTransactionHoldsAndQuotesNothingOfIt() {
        node.fire(row(FIFO, "secret"));
        List<Row> rows = node.ordered();
        try (Node peer = node.peer(1)) {
            JTA.rolledBack(() -> {
                store.acknowledge(rows);
                StoreException thrown = elsewhere(
                                () -> catchThrowableOfType(StoreException.class, () -> peer.store.acknowledge(rows)))
                        .join();
                assertThat(thrown.kind()).isEqualTo(Kind.CONTENDED);
                assertThat(Rows.printed(thrown)).doesNotContain("secret");
            });
        }
    }

    @Test
    void neverFailsAProducerWhileConsumersKeepTheTableNearlyEmpty() {
        int each = 60;
        var delivered = new AtomicInteger();
        var failed = new AtomicBoolean();
        try (Node peer = node.peer(19)) {
            atOnce(19, thread -> {
                try {
                    for (int i = 0; thread < 16 && i < each; i++) {
                        JTA.run(() -> many(2, n -> peer.database.writer().insert(row(n - 1, ""))));
                    }
                    while (thread >= 16 && delivered.get() < 16 * each * 2 && !failed.get()) {
                        delivered.addAndGet(unlessContended(() -> consume(peer, thread)));
                    }
                    return thread;
                } catch (RuntimeException e) {
                    failed.set(true);
                    throw e;
                }
            });
        }
        assertThat(delivered).hasValue(16 * each * 2);
    }

    /** Each consumer has the rows of every third id, as if it owned their shards. */
    private static int consume(Node peer, int consumer) {
        var rows = new ArrayList<>(peer.unordered());
        rows.addAll(peer.ordered());
        rows.removeIf(row -> row.id() % 3 != consumer % 3);
        return JTA.inAny(() -> peer.store.acknowledge(rows)) ? rows.size() : 0;
    }

    private static int unlessContended(IntSupplier work) {
        try {
            return work.getAsInt();
        } catch (StoreException e) {
            if (e.kind() != Kind.CONTENDED) {
                throw e;
            }
            return 0;
        }
    }
}
