package io.cdioutbox.weld;

import static io.cdioutbox.Filter.all;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Page;
import io.cdioutbox.Statistics;
import io.cdioutbox.WaitingEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code Outbox} lets someone see and decide. */
class OperatorTest extends OnPostgres {

    @Test
    void dispatchGivesEachQueueItsResultWithTheHandlersOwnException() {
        start(manual(Notes.class, Steps.class));
        var refusal = new Script.Refused("bad");
        script.on("bad", () -> {
            throw refusal;
        });
        node.fire(new Note("bad"), new Step("k", "1"), new Step("k", "2"));

        var results = outbox.dispatch(Steps.QUEUE, Notes.QUEUE);

        assertThat(results)
                .extracting(DispatchResult::queue, DispatchResult::delivered, DispatchResult::succeeded)
                .containsExactly(tuple(Steps.QUEUE, 2, true), tuple(Notes.QUEUE, 0, false));
        assertThat(results.get(1).failures()).containsExactly(refusal);
    }

    @Test
    void withTheWorkerOffOnlyTheDispatchedQueueRuns() {
        start(manual(Notes.class, Steps.class));
        node.fire(new Note("note"), new Step("k", "step"));

        outbox.dispatch(Steps.QUEUE);

        assertThat(script.calls()).containsExactly("step");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.dispatch("nowhere"))
                .withMessageContaining("nowhere");
    }

    @Test
    void dispatchDeliversABacklogOfManyPages() {
        start(manual(Notes.class, Steps.class));
        node.transaction(() ->
                IntStream.range(0, 600).forEach(n -> node.fire(new Note("n" + n), new Step("k" + n % 300, "s" + n))));

        assertThat(outbox.dispatch()).extracting(DispatchResult::delivered).containsExactly(600, 600);

        assertThat(written()).hasSize(1200);
    }

    @Test
    void concurrentDispatchesBesideTheWorkerRunEachHandlerOnce() throws Exception {
        start(working(Notes.class));
        node.fire(IntStream.range(0, 100).mapToObj(n -> new Note("n" + n)).toArray());

        atOnce(3, n -> outbox.dispatch());

        awaitEmpty();
        assertThat(script.calls()).hasSize(100).doesNotHaveDuplicates();
    }

    @Test
    void aReplayedEventKeepsItsIdAndJoinsTheEndOfItsLane() {
        start(manual(Steps.class));
        node.fire(new Step("k", "1"));
        var id = waiting().get(0).event().id();
        assertThat(outbox.waiting(all()).setAside()).isEqualTo(1);
        assertThat(deadLetters())
                .extracting(DeadLetter::reason, DeadLetter::attempts, DeadLetter::lastFailure)
                .containsExactly(tuple(DeadLetter.Reason.SET_ASIDE, 0, null));
        node.fire(new Step("k", "2"));

        assertThat(outbox.deadLetters(all().id(id)).replay()).isEqualTo(1);

        assertThat(outbox.waiting(all().id(id)).count()).isEqualTo(1);
        outbox.dispatch();
        assertThat(written()).containsExactly("2", "1");
        assertThat(deadLetters()).isEmpty();
    }

    @Test
    void filtersSelectWhatIsDiscarded() {
        start(manual(Notes.class, Steps.class));
        script.failAlways("a");
        node.fire(new Note("note"), new Step("a", "a"), new Step("A", "A"));
        outbox.waiting(all().key("A")).setAside();
        outbox.dispatch(Steps.QUEUE);
        outbox.waiting(all()).setAside();

        assertThat(outbox.deadLetters(all().queue(Steps.QUEUE)).count()).isEqualTo(2);
        assertThat(outbox.deadLetters(all().handler(Notes.QUEUE + "#on(Note)")).count())
                .isEqualTo(1);
        assertThat(outbox.deadLetters(all().firedBefore(Instant.EPOCH)).discard())
                .isZero();
        assertThat(outbox.deadLetters(all().exception(Script.Refused.class)).discard())
                .isEqualTo(1);
        assertThat(deadLetters()).extracting(letter -> letter.event().key()).containsExactlyInAnyOrder(null, "A");
    }

    @Test
    void retryNowEndsABackoffInALaneAndOutside() {
        start(working(Notes.class, Steps.class)
                .setting("outbox.retry.initial-delay", "1h")
                .setting("outbox.retry.max-delay", "1h"));
        script.fail("note", 1);
        script.fail("step", 1);
        node.fire(new Note("note"), new Step("k", "step"));
        var retrying = outbox.waiting(all().state(WaitingEvent.State.RETRYING));
        await().until(() -> retrying.count() == 2);

        assertThat(retrying.retryNow()).isEqualTo(2);

        awaitWritten("note", "step");
    }

    @Test
    void settingAsideABlockedHeadLetsItsLaneMoveOn() {
        start(working(Steps.class).setting("outbox.retry.initial-delay", "1h").setting("outbox.retry.max-delay", "1h"));
        script.failAlways("1");
        node.fire(new Step("k", "1"), new Step("k", "2"));
        var retrying = outbox.waiting(all().state(WaitingEvent.State.RETRYING));

        await().until(() -> retrying.setAside() == 1);

        awaitWritten("2");
    }

    @Test
    void settingAsideWinsOverARunningFirstAttempt() {
        start(working(Steps.class));
        var gate = script.block("1");
        node.fire(new Step("k", "1"));
        gate.awaitReached();

        assertThat(outbox.waiting(all()).setAside()).isEqualTo(1);
        node.fire(new Step("k", "2"));
        gate.open();

        awaitEmpty();
        assertThat(written()).containsExactly("2");
        assertThat(deadLetters()).hasSize(1);
    }

    @Test
    void retryNowOnAnyNodeLeavesRunningAttemptsAndRetriesAlone() {
        var other = start(manual(Notes.class, Steps.class)).outbox();
        start(working(Notes.class, Steps.class).setting("outbox.concurrency", "16"));
        var gates = new ArrayList<Script.Gate>();
        for (int n = 0; n < 8; n++) {
            String text = "event " + n;
            int failures = n % 2;
            var gate = script.gate();
            gates.add(gate);
            script.on(text, () -> {
                if (script.calls(text) <= failures) {
                    throw new Script.Refused(text);
                }
                gate.pass();
            });
            node.fire(n < 4 ? new Note(text) : new Step(text, text));
        }
        gates.forEach(Script.Gate::awaitReached);
        int running = script.calls().size();
        String first = waiting().get(0).event().id();

        long ended = outbox.waiting(all()).retryNow()
                + other.waiting(all()).retryNow()
                + other.waiting(all().id(first)).retryNow();
        gates.forEach(Script.Gate::open);

        awaitEmpty();
        assertThat(script.calls()).hasSize(running);
        assertThat(written()).hasSize(8);
        assertThat(ended).isZero();
    }

    @Test
    void aPauseOutlastsARestartAndHoldsOnlyItsQueue() {
        start(working(Notes.class, Steps.class));
        outbox.pause(Notes.QUEUE);
        node.fire(new Note("held"), new Step("k", "1"));
        awaitWritten("1");

        redeploy(working(Notes.class, Steps.class));
        outbox.dispatch();
        assertThat(script.calls()).doesNotContain("held");
        assertThat(outbox.statistics().queue(Notes.QUEUE).paused()).isTrue();

        outbox.resume(Notes.QUEUE);
        awaitWritten("held");
    }

    @Test
    void aNodeThatOnlyFiresPausesAndResumesTheQueueOfOneThatWorks() {
        start(manual(Notes.class, Steps.class));
        var firing = node;
        firing.outbox().pause(Notes.QUEUE);
        start(working(Notes.class, Steps.class));

        firing.fire(new Note("held"), new Step("k", "1"));
        awaitWritten("1");
        assertThat(script.calls()).doesNotContain("held");

        firing.outbox().resume(Notes.QUEUE);
        awaitWritten("held");
    }

    @Test
    void statisticsCountEachKindOfEvent() {
        start(manual(Notes.class, Steps.class));
        script.failAlways("head");
        node.fire(new Step("dead", "dead"));
        outbox.waiting(all()).setAside();
        node.fire(new Step("k", "head"), new Step("k", "behind"));
        node.transaction(() -> outbox.event(new Step("later", "later"))
                .notBefore(Instant.now().plus(Duration.ofDays(1)))
                .fire());
        outbox.dispatch();

        var statistics = outbox.statistics();

        assertThat(statistics.queues()).extracting(Statistics.Queue::name).containsExactly(Notes.QUEUE, Steps.QUEUE);
        assertThat(statistics.queue(Steps.QUEUE))
                .usingRecursiveComparison()
                .ignoringFields("oldest")
                .isEqualTo(new Statistics.Queue(Steps.QUEUE, 3, 1, 1, 0, 1, 1, Duration.ZERO, false, null, 0));
        assertThat(statistics.nodes()).extracting(Statistics.Node::worker).containsExactly(false);
    }

    @Test
    void pagesHoldNoEventTwiceWhileEventsComeAndGo() {
        start(manual(Steps.class));
        node.fire(IntStream.range(0, 9).mapToObj(n -> new Step("k" + n, "s")).toArray());
        var keys = new ArrayList<String>();

        String cursor = null;
        do {
            var page = outbox.waiting(all()).page(Page.Sort.OLDEST, 2, cursor);
            page.items().forEach(item -> keys.add(item.event().key()));
            outbox.waiting(all().key(keys.get(keys.size() - 1))).setAside();
            cursor = page.next();
        } while (cursor != null);

        assertThat(keys).hasSize(9).doesNotHaveDuplicates();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.waiting(all()).page(Page.Sort.OLDEST, 2, "damaged"));
    }
}
