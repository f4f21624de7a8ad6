package io.cdioutbox.weld;

import static io.cdioutbox.WaitingEvent.State.DELAYED;
import static io.cdioutbox.WaitingEvent.State.READY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.Batch;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.RetryLater;
import io.cdioutbox.Statistics;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.spi.OutboxClock;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldEventTest extends OnPostgres {
    private static final Duration HOLD = Duration.ofMinutes(5);

    private final AtomicReference<Instant> now =
            new AtomicReference<>(Instant.now().truncatedTo(ChronoUnit.MILLIS));

    @Test
    void holdsTheEventAndItsLaneAndNoOtherAcrossARestart() {
        var application = manual(Notes.class, Steps.class)
                .setting("outbox.retry.max-attempts", "1")
                .bean(OutboxClock.class, now::get);
        start(application);
        holdOnce("held note", HOLD);
        holdOnce("held step", HOLD);
        Instant until = now.get().plus(HOLD);
        node.fire(new Note("held note"), new Step("k", "held step"), new Step("k", "behind"));
        assertThat(outbox.dispatch()).allMatch(DispatchResult::succeeded);
        node.fire(new Note("other note"), new Step("other", "other step"));
        outbox.dispatch();
        redeploy(application);
        now.set(until.minusMillis(1));
        outbox.dispatch();

        assertThat(written()).containsExactlyInAnyOrder("other note", "other step");
        assertThat(waiting())
                .extracting(WaitingEvent::state, WaitingEvent::attempts, WaitingEvent::dueAt, WaitingEvent::lastFailure)
                .containsExactlyInAnyOrder(
                        tuple(DELAYED, 0, until, null), tuple(DELAYED, 0, until, null), tuple(READY, 0, null, null));
        assertThat(outbox.statistics().queue(Steps.QUEUE))
                .extracting(Statistics.Queue::delayed, Statistics.Queue::retrying, Statistics.Queue::heldUntil)
                .containsExactly(1L, 0L, null);

        now.set(until);
        outbox.dispatch();
        assertThat(written()).hasSize(5).contains("held note").containsSubsequence("held step", "behind");
        assertThat(script.calls()).hasSize(7);
    }

    @Test
    void aWorkerGoesOnByItselfAndStaysHealthyWhileAnEventIsHeld() {
        start(working(Steps.class).bean(OutboxClock.class, now::get));
        holdOnce("held", HOLD);
        node.fire(new Step("k", "held"), new Step("k", "behind"));
        await().until(() -> outbox.statistics().queue(Steps.QUEUE).delayed() == 1);
        await().untilAsserted(() -> assertThat(outbox.health().status()).isEqualTo(Health.Status.UP));
        assertThat(written()).isEmpty();

        now.set(now.get().plus(HOLD));
        awaitEmpty();
        assertThat(written()).containsExactly("held", "behind");
    }

    @Test
    void anOperatorEndsTheHold() {
        start(manual(Steps.class));
        holdOnce("held", Duration.ofDays(1));
        node.fire(new Step("k", "held"));
        outbox.dispatch();

        assertThat(outbox.waiting(Filter.all().state(DELAYED)).retryNow()).isEqualTo(1);
        outbox.dispatch();
        assertThat(written()).containsExactly("held");
    }

    @Test
    void noDelayIsTooShortToWaitAndNoneTooLongToStore() {
        start(manual(Notes.class).bean(OutboxClock.class, now::get));
        holdOnce("zero", Duration.ZERO);
        holdOnce("tiny", Duration.ofNanos(1));
        holdOnce("endless", ChronoUnit.FOREVER.getDuration());
        node.fire(new Note("zero"), new Note("tiny"), new Note("endless"));
        outbox.dispatch();

        assertThat(waiting())
                .extracting(event -> Duration.between(now.get(), event.dueAt()))
                .containsExactlyInAnyOrder(Duration.ofHours(1), Duration.ofMillis(100), Duration.ofDays(3650));
    }

    @Test
    void aNegativeDelayIsRefusedWithTheRemedy() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RetryLater.thisEvent(Duration.ofSeconds(-1)))
                .withMessageContainingAll("PT-1S", "Duration.ZERO");
    }

    @Dependent
    static class Batches {
        @Durable
        void on(@Observes Batch<Step> batch, Journal journal) {
            batch.forEach(step -> journal.handle(step.text()));
        }
    }

    @Test
    void aBatchIsSplitUntilOnlyTheEventsThatAskToWaitAreHeld() {
        start(manual(Batches.class));
        for (String entry : new String[] {"a1", "c2", "e1"}) {
            script.on(entry, () -> {
                throw RetryLater.thisEvent(HOLD);
            });
        }
        node.fire(new Step("a", "a1"), new Step("b", "b1"), new Step("c", "c1"), new Step("c", "c2"));
        node.fire(new Step("c", "c3"), new Step("d", "d1"), new Step("e", "e1"));
        assertThat(outbox.dispatch()).allMatch(DispatchResult::succeeded);

        assertThat(written()).containsExactlyInAnyOrder("b1", "c1", "d1");
        assertThat(waiting())
                .allMatch(event -> event.attempts() == 0)
                .extracting(WaitingEvent::state)
                .containsExactlyInAnyOrder(DELAYED, DELAYED, DELAYED, READY);
    }

    /** Fails the first batch. Then it holds its first, middle and last event, which the outbox tries alone. */
    @Dependent
    static class FailingAtFirst {
        @Durable
        void on(@Observes Batch<Note> batch, Journal journal) {
            if (batch.size() == 5) {
                throw new Script.Refused("batch");
            }
            for (Note note : batch) {
                if ("ace".contains(note.text())) {
                    throw RetryLater.thisEvent(HOLD);
                }
                journal.write(note.text());
            }
        }
    }

    @Test
    void eventsThatAreHeldWhenTriedAloneDoNotPassForAnOutage() {
        start(manual(FailingAtFirst.class));
        node.fire(Stream.of("a", "b", "c", "d", "e").map(Note::new).toArray());
        outbox.dispatch();

        assertThat(written()).containsExactlyInAnyOrder("b", "d");
    }

    private void holdOnce(String entry, Duration delay) {
        script.on(entry, 1, () -> {
            throw new IllegalStateException(RetryLater.thisEvent(delay));
        });
    }
}
