package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.delayed;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.jdbc.admin.BulkUpdates;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

abstract class OperatorContract {
    private final Node node;

    OperatorContract(Node node) {
        this.node = node;
    }

    @Test
    void retryNowLeavesWhatIsDueAlone() {
        node.fire(row(1, "first attempt"), row(2, "retry"));
        node.store.postpone(node.ordered().get(1), FAILURE, NOW);
        List<Row> running = node.ordered();

        assertThat(node.waiting(Filter.all()).retryNow()).isZero();

        assertThat(node.store.acknowledge(running)).isTrue();
    }

    @Test
    void retryNowSparesARetryThatBeganAsItsBackoffRanOut() {
        node.fire(row(FIFO, "retry"));
        node.store.postpone(node.ordered().get(0), FAILURE, NOW + 1);
        List<Row> running = node.ordered();
        node.store.markStarted(running, "node");

        assertThat(node.waiting(Filter.all()).retryNow()).isEqualTo(1);

        assertThat(node.ordered()).extracting(Row::startedBy).containsExactly("node");
        assertThat(node.store.acknowledge(running)).isTrue();
    }

    @Test
    void retryNowEndsBackoffsAndOnlyTheDelaysThatItIsAskedFor() {
        node.fire(row(FIFO, "head"), row(UNORDERED, "failed"), delayed(FIFO, "delayed", Long.MAX_VALUE));
        node.store.postpone(node.ordered().get(0), FAILURE, NOW + 9);
        node.store.postpone(node.unordered().get(0), FAILURE, NOW + 9);

        assertThat(node.waiting(Filter.all()).retryNow()).isEqualTo(2);
        assertThat(node.waiting(Filter.all().state(WaitingEvent.State.DELAYED)).retryNow())
                .isEqualTo(1);

        assertThat(node.wakeUps).hasPositiveValue();
        assertThat(node.store.promote(QUEUE, NOW - 1000, 10).moved()).isEqualTo(2);
        assertThat(node.ordered()).extracting(Row::dueAt, Row::attempts).containsExactly(tuple(0L, 1), tuple(0L, 0));
        assertThat(node.unordered()).extracting(Row::dueAt, Row::attempts).containsExactly(tuple(0L, 1));
    }

    @Test
    void setAsideWinsOverARunningAttemptAndReportsItInItsTransaction() {
        node.fire(row(QUEUE, HANDLER, 5, NOW, new Body("key", "running")), row(5, "next"));
        Row running = node.ordered().get(0);
        String id = running.envelope().deliveryId();
        var reported = new ArrayList<DeadLettered>();

        assertThatThrownBy(() -> node.waiting(Filter.all().id(id), letter -> {
                            throw new IllegalStateException("observer");
                        })
                        .setAside())
                .hasMessage("observer");
        assertThat(node.waiting(Filter.all().id(id), reported::add).setAside()).isEqualTo(1);

        assertThat(node.store.acknowledge(List.of(running))).isFalse();
        assertThat(payloads(node.ordered())).containsExactly("next");
        assertThat(reported)
                .containsExactly(new DeadLettered(id, QUEUE, HANDLER, "OrderPlaced", "key", 0, Reason.SET_ASIDE, null));
        assertThat(node.dead(Filter.all()).list())
                .extracting(DeadLetter::attempts, DeadLetter::lastFailure)
                .containsExactly(tuple(0, null));
    }

    @Test
    void setAsideFollowsARowThatMovesMeanwhile() {
        node.fire(many(Clause.MAX_LIST + 1, i -> row(UNORDERED, "")));
        Row last = node.unordered().get(0);
        Runnable betweenChunks = () -> {
            node.store.postpone(last, FAILURE, NOW);
            node.store.promote(QUEUE, NOW, 10);
        };

        assertThat(node.database
                        .waiting(Node.criteria(Filter.all()), Set::of, (letter, context) -> {}, betweenChunks)
                        .setAside())
                .isEqualTo(Clause.MAX_LIST + 1);
    }

    @Test
    void aBulkUpdateReportsTheRowsThatKeptMoving() {
        node.fire(row(1, "restless"), row(2, "calm"));
        String restless = node.ordered().get(0).envelope().deliveryId();
        Function<List<RowKey>, List<RowKey>> change = rows -> {
            node.store.postpone(node.ordered().get(0), FAILURE, NOW);
            return rows.stream()
                    .filter(row -> !row.deliveryId().equals(restless))
                    .toList();
        };

        assertThatThrownBy(() -> BulkUpdates.run(node.waiting(Filter.all()), change))
                .hasMessageContaining("1 were changed, and 1 moved");
    }

    @Test
    void eachChangeRollsBackWhenItsProgressRefusesTheCommit() {
        node.fire(row(1, "x".repeat(Body.INLINE_SIZE + 1)), row(2, "dead"));
        node.store.deadLetter(node.ordered().get(1), FAILURE, Reason.HANDLER_FAILED);
        node.store.postpone(node.ordered().get(0), FAILURE, NOW + 9);
        Outbox.Waiting waiting = node.waiting(Filter.all());
        Outbox.DeadLetters dead = node.dead(Filter.all());
        List<?> before = List.of(waiting.list(), dead.list());
        var refusing = new Outbox.Progress() {
            @Override
            public void beforeCommit(int count) {
                throw new IllegalStateException("not " + count);
            }

            @Override
            public void accept(long count) {}
        };
        List<ToLongFunction<LongConsumer>> changes =
                List.of(waiting::retryNow, waiting::setAside, dead::replay, dead::discard);

        for (var change : changes) {
            assertThatThrownBy(() -> change.applyAsLong(refusing)).hasMessage("not 1");
            assertThat(List.of(waiting.list(), dead.list())).isEqualTo(before);
        }
    }

    @Test
    void setAsideKeepsALaneBlockedUntilAllOfItIsGone() {
        node.fire(many(600, i -> row(FIFO, "" + i)));
        var heads = new ArrayList<String>();
        Runnable betweenChunks = () -> heads.addAll(payloads(node.store.readLanes(QUEUE, List.of(FIFO), 1)));

        node.database
                .waiting(Node.criteria(Filter.all()), Set::of, (letter, context) -> {}, betweenChunks)
                .setAside();

        assertThat(heads).containsOnly("0");
    }

    @Test
    void setAsideLeavesWhatArrivesMeanwhile() {
        node.fire(many(300, i -> row(FIFO, "old")));

        long count = node.waiting(Filter.all(), letter -> node.fire(row(FIFO, "compensation")))
                .setAside();

        assertThat(count).isEqualTo(300);
        assertThat(payloads(node.ordered())).hasSize(300).containsOnly("compensation");
    }

    @Test
    void replayKeepsTheOrderOfALaneAndJoinsItsEndWithNoAttempts() {
        List<String> payloads = many(600, i -> i % 250 == 7 ? "x".repeat(700_000) + i : "" + i);
        node.fire(many(600, i -> row(QUEUE, HANDLER, FIFO, NOW - i, new Body(null, payloads.get(i)))));
        List<Row> before = node.ordered();
        node.store.deadLetter(before.get(300), FAILURE, Reason.HANDLER_FAILED);
        node.waiting(Filter.all()).setAside();
        node.fire(row(FIFO, "meanwhile"));

        assertThat(node.dead(Filter.all()).replay()).isEqualTo(600);

        List<Row> after = node.ordered().subList(1, 601);
        assertThat(after).extracting(Row::envelope).isEqualTo(many(600, i -> before.get(i)
                .envelope()));
        assertThat(after).extracting(Row::attempts, Row::lastException).containsOnly(tuple(0, null));
        assertThat(node.store.body(after.get(257))).contains(new Body(null, payloads.get(257)));
        assertThat(node.dead(Filter.all()).count()).isZero();
    }

    @Test
    void replayEndsThoughItsLettersKeepDyingAgain() {
        node.fire(many(300, i -> row(FIFO, "")));
        Outbox.Waiting waiting = node.waiting(Filter.all());
        waiting.setAside();

        assertThat(node.database
                        .deadLetters(Node.criteria(Filter.all()), waiting::setAside)
                        .replay())
                .isEqualTo(300);
    }

    @Test
    void discardsOnlyWhatMatches() {
        node.fire(row(FIFO, "a"), row(FIFO, "b"), row("other", HANDLER, FIFO, NOW, new Body(null, "c")));
        node.waiting(Filter.all()).setAside();

        assertThat(node.dead(Filter.all().queue(QUEUE)).discard()).isEqualTo(2);

        assertThat(node.dead(Filter.all()).list())
                .extracting(letter -> letter.event().payload())
                .containsExactly("c");
        assertThat(node.waiting(Filter.all()).count()).isZero();
    }
}
