package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Ordering;
import io.cdioutbox.RetryLater;
import io.cdioutbox.WaitingEvent;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No handler is called again without a backoff, a bound and a line in the log. */
class RepeatedCallsTest extends OnPostgres {

    @Test
    void aHandlerThatSetsAsideItsOwnKeyFailsAnAttemptAndIsToldWhy() {
        start(manual(Steps.class));
        script.on("a", 20, () -> outbox.waiting(Filter.all().key("k")).setAside());
        node.fire(new Step("k", "a"));
        outbox.dispatch();

        assertThat(script.calls()).containsExactly("a");
        assertThat(written()).isEmpty();
        assertThat(waiting()).singleElement().satisfies(event -> {
            assertThat(event.attempts()).isEqualTo(1);
            assertThat(event.lastFailure().trace()).contains("its own event", "PermanentFailure");
        });
    }

    @Test
    void callsThatUseNoAttemptAreLoggedAndBackOff() {
        start(manual(BatchTest.StepCalls.class));
        script.on("a", 20, () -> {
            outbox.waiting(Filter.all()).setAside();
            outbox.deadLetters(Filter.all()).replay();
        });
        node.fire(new Step("k", "a"));
        try (var log = new CapturedLog()) {
            outbox.dispatch();
            outbox.dispatch();
            outbox.dispatch();
            outbox.dispatch();

            assertThat(script.calls()).hasSize(3);
            assertThat(log.messages()).anyMatch(line -> line.contains("has had 3 calls that used no attempt"));
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Steps.class, LanesTest.Unordered.class})
    void eventsThatAlwaysAskToWaitLetAllOthersGoFirst(Class<?> bean) {
        start(working(bean));
        List<String> refused = texts("refused ", 10);
        refused.forEach(this::alwaysAskToWait);
        fire(Stream.concat(refused.stream(), texts("", 200).stream()).toList());
        await().untilAsserted(() -> assertThat(written()).hasSize(200));

        // The last few may still be on their way to the handler when the refused events have their turn.
        List<String> calls = script.calls();
        String nearlyLast =
                calls.stream().filter(call -> !refused.contains(call)).toList().get(190);
        assertThat(calls.subList(0, calls.indexOf(nearlyLast))).doesNotHaveDuplicates();

        refused.forEach(script::mend);
        awaitEmpty();
    }

    @Test
    void oneEventOfABatchThatAlwaysAsksToWaitLetsItsNeighboursThrough() {
        start(working(BatchTest.StepBatches.class));
        alwaysAskToWait("7");
        fire(texts("", 201));

        await().untilAsserted(() -> assertThat(written()).hasSize(200));
        assertThat(waiting()).extracting(WaitingEvent::attempts).containsExactly(0);
    }

    @Test
    void aHoldShowsInHealthAndTheLog() {
        start(manual(Steps.class));
        script.on("a", () -> {
            throw new RetryLater(Duration.ofHours(1));
        });
        node.fire(new Step("k", "a"));
        try (var log = new CapturedLog()) {
            outbox.dispatch();

            assertThat(log.messages()).anyMatch(line -> line.contains(Steps.QUEUE + " waits for PT1H"));
        }
        assertThat(outbox.health().finding(Health.Subject.PROGRESS).detail())
                .contains("RetryLater holds " + Steps.QUEUE);
    }

    @Dependent
    static class Receiver {
        @Durable(queue = "receiver", ordering = Ordering.PER_KEY, batchSize = 32, maxAttempts = 1)
        void on(@Observes Batch<Step> batch, Journal journal) {
            journal.callOut("call");
        }
    }

    @Test
    void aPauseEndsTheSplittingOfABatch() {
        start(manual(Receiver.class));
        script.on("call", () -> {
            atOnce(1, unused -> {
                outbox.pause("receiver");
                return true;
            });
            throw new Script.Refused("down");
        });
        fire(texts("", 32));
        outbox.dispatch();

        assertThat(script.calls()).hasSize(1);
        assertThat(waiting()).hasSize(32).extracting(WaitingEvent::attempts).containsOnly(0);
    }

    @Test
    void aReceiverThatIsDownGetsFourCallsAndOnlyWhatFailedAloneIsGivenUp() {
        start(manual(Receiver.class));
        script.failAlways("call");
        fire(texts("", 32));
        outbox.dispatch();

        assertThat(script.calls()).hasSize(4);
        assertThat(deadLetters()).hasSize(3);
        assertThat(waiting()).hasSize(29).extracting(WaitingEvent::attempts).containsOnly(1);
    }

    @Test
    void aChangeElsewhereDoesNotEndTheSplittingOfABatch() {
        start(manual(Receiver.class, Notes.class));
        script.on("call", () -> {
            atOnce(1, unused -> {
                node.fire(new Note("unrelated"));
                return outbox.waiting(Filter.all().queue(Notes.QUEUE)).setAside();
            });
            throw new Script.Refused("down");
        });
        fire(texts("", 32));
        outbox.dispatch("receiver");

        assertThat(script.calls()).hasSize(4);
        assertThat(waiting()).hasSize(29).extracting(WaitingEvent::attempts).containsOnly(1);
    }

    @Test
    void aReceiversDatabaseThatIsDownHasTheWholeBatchBackOff() {
        start(manual(Receiver.class));
        script.on("call", () -> {
            throw new SQLException("The other database is away", "08001");
        });
        fire(texts("", 32));
        outbox.dispatch();

        assertThat(script.calls()).hasSizeLessThan(16);
        assertThat(waiting()).filteredOn(event -> event.attempts() == 1).hasSize(29);
    }

    private void alwaysAskToWait(String text) {
        script.on(text, () -> {
            throw new RetryLater(Duration.ofMillis(100));
        });
    }

    private void fire(List<String> texts) {
        node.fire(texts.stream().map(text -> new Step(text, text)).toArray());
    }

    private static List<String> texts(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(n -> prefix + n).toList();
    }
}
