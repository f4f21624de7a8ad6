package io.cdioutbox.weld;

import static io.cdioutbox.DeadLetter.Reason.COMMIT_FAILED;
import static io.cdioutbox.DeadLetter.Reason.HANDLER_FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Durable;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.spi.OutboxClock;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailingHandlerTest extends OnPostgres {

    enum Fault {
        THROWS,
        THROWS_AN_ERROR,
        IS_CANCELLED,
        INTERRUPTS_ITSELF,
        SWALLOWS_AN_SQL_ERROR,
        SETS_ROLLBACK_ONLY,
        BREAKS_A_CONSTRAINT_AT_COMMIT
    }

    private void commit(Fault fault) {
        switch (fault) {
            case THROWS -> throw new Script.Refused("bad");
            case THROWS_AN_ERROR -> throw new StackOverflowError();
            case IS_CANCELLED -> throw new CancellationException();
            case INTERRUPTS_ITSELF -> {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(new InterruptedException());
            }
            case SWALLOWS_AN_SQL_ERROR -> node.bean(Journal.class).swallowSqlError();
            case SETS_ROLLBACK_ONLY ->
                node.bean(TransactionSynchronizationRegistry.class).setRollbackOnly();
            case BREAKS_A_CONSTRAINT_AT_COMMIT -> write("bad");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailedAttemptLeavesNoWriteCountsOnceAndTheNextRowGoesOn(Fault fault) {
        start(manual(Notes.class).setting("outbox.concurrency", "1"));
        script.on("bad", () -> commit(fault));
        node.fire(new Note("bad"), new Note("good"));

        var result = outbox.dispatch().get(0);

        assertThat(result.delivered()).isEqualTo(1);
        assertThat(result.failures()).hasSize(1);
        assertThat(written()).containsExactly("good");
        assertThat(waiting())
                .extracting(WaitingEvent::state, WaitingEvent::attempts)
                .containsExactly(tuple(WaitingEvent.State.RETRYING, 1));
    }

    @Test
    void aDeadLetterTellsAFailedHandlerFromAFailedCommit() {
        start(working(Notes.class).setting("outbox.retry.max-attempts", "3"));
        script.failAlways("thrown");
        script.on("twice", () -> write("twice"));

        node.fire(new Note("thrown"), new Note("twice"));

        awaitEmpty();
        assertThat(deadLetters())
                .extracting(letter -> letter.event().payload(), DeadLetter::reason, DeadLetter::attempts)
                .containsExactlyInAnyOrder(
                        tuple("{\"text\":\"thrown\"}", HANDLER_FAILED, 3),
                        tuple("{\"text\":\"twice\"}", COMMIT_FAILED, 3));
        assertThat(script.calls()).hasSize(6);
    }

    @Dependent
    static class Copies {
        @Durable
        void on(@Observes Note note, Journal journal) {
            journal.handle("copy of " + note.text());
        }
    }

    @Test
    void oneHandlersFailureNeverRunsAnotherAgain() {
        start(working(Notes.class, Copies.class));
        script.fail("a", 2);

        node.fire(new Note("a"));

        awaitEmpty();
        assertThat(script.calls()).containsExactlyInAnyOrder("a", "a", "a", "copy of a");
        assertThat(written()).containsExactlyInAnyOrder("a", "copy of a");
    }

    @Dependent
    static class Checked {
        @Durable(maxAttempts = 1)
        void on(@Observes Note note, Journal journal) throws IOException {
            journal.handle(note.text());
            throw new IOException("disk full");
        }
    }

    @Test
    void aCheckedExceptionRollsBackAndIsRecordedWithoutItsWrapper() {
        start(manual(Checked.class));
        node.fire(new Note("a"));

        assertThat(outbox.dispatch().get(0).failures()).singleElement().isInstanceOf(IOException.class);

        assertThat(written()).isEmpty();
        var failure = deadLetters().get(0).lastFailure();
        assertThat(failure.exception()).isEqualTo(IOException.class.getName());
        assertThat(failure.trace()).contains("disk full", "Checked.on");
    }

    @Test
    void aWrappedPermanentFailureMakesADeadLetterAndFreesTheLane() {
        start(manual(Steps.class));
        script.on("1", () -> {
            throw new IllegalStateException(new RuntimeException(new PermanentFailure("no such account")));
        });
        node.fire(new Step("k", "1"), new Step("k", "2"));

        outbox.dispatch();

        assertThat(written()).containsExactly("2");
        assertThat(deadLetters())
                .extracting(DeadLetter::reason, DeadLetter::attempts)
                .containsExactly(tuple(HANDLER_FAILED, 1));
    }

    @Test
    void aWrappedRetryLaterHoldsItsQueueAcrossARestartAndSpendsNoAttempt() {
        var now = new AtomicReference<>(Instant.now());
        var application = manual(Notes.class, Steps.class).bean(OutboxClock.class, now::get);
        start(application);
        script.on("limited", 1, () -> {
            throw new IllegalStateException(new RetryLater(Duration.ofMinutes(5)));
        });
        node.fire(new Note("limited"));
        outbox.dispatch();

        node.fire(new Note("behind"), new Step("k", "other queue"));
        outbox.dispatch();
        redeploy(application);
        outbox.dispatch();
        assertThat(written()).containsExactly("other queue");
        assertThat(waiting()).extracting(WaitingEvent::attempts).containsExactly(0, 0);

        now.set(now.get().plusSeconds(301));
        outbox.dispatch();
        assertThat(written()).containsExactlyInAnyOrder("other queue", "limited", "behind");
    }

    @Test
    void theWorkerGoesOnWhenARetryLaterHasRunOut() {
        start(working(Notes.class).setting("outbox.retry.max-attempts", "1"));
        script.on("a", 2, () -> {
            throw new RetryLater(Duration.ofMillis(50));
        });

        node.fire(new Note("a"));

        awaitWritten("a");
        assertThat(script.calls("a")).isEqualTo(3);
    }

    @Test
    void aTimeoutInterruptsTheHandlerAndFailsItsAttempt() {
        start(working(Notes.class)
                .setting("outbox.queue." + Notes.QUEUE + ".handler-timeout", "500ms")
                .setting("outbox.retry.max-attempts", "1"));
        script.block("slow");

        node.fire(new Note("slow"));

        awaitEmpty();
        assertThat(written()).isEmpty();
        assertThat(deadLetters()).extracting(DeadLetter::reason).containsExactly(HANDLER_FAILED);
    }

    @Test
    void aHandlerThatIgnoresItsTimeoutHoldsItsLaneAndCommitsNothing() {
        start(working(Steps.class).setting("outbox.handler-timeout", "1s"));
        var gate = script.gate();
        script.on("1", gate::passStubbornly);
        node.fire(new Step("k", "1"), new Step("k", "2"));

        gate.awaitInterrupted();
        int calls = script.calls("1");
        node.fire(new Step("other", "other"));
        awaitWritten("other");
        assertThat(script.calls("1")).isEqualTo(calls);
        assertThat(script.calls("2")).isZero();
        gate.open();

        awaitEmpty();
        assertThat(written()).containsExactly("other", "1", "2");
        assertThat(script.calls("1")).isGreaterThan(calls);
    }

    @Test
    void aFailureIsLoggedWithoutItsPayload() {
        start(manual(Steps.class));
        script.on("card 4111", () -> {
            throw new Script.Refused("declined");
        });
        node.fire(new Step("k", "card 4111"));

        try (var log = new CapturedLog()) {
            outbox.dispatch();

            assertThat(log.messages()).anyMatch(line -> line.contains(Steps.QUEUE));
            assertThat(log.messages()).noneMatch(line -> line.contains("card 4111"));
        }
    }

    @Test
    void equalFramesAreStoredOnceAndEachEventShowsItsWholeTrace() {
        start(manual(Notes.class));
        String bob = "for\n\tat home\n\tat Bob.street(London.uk:1)\n";
        script.failAlways("for Ann");
        script.failAlways(bob);
        script.failAlways("for Anne");
        node.fire(new Note("for Ann"), new Note("for Anne"), new Note(bob));

        var thrown = outbox.dispatch().get(0).failures();

        assertThat(query("SELECT frames FROM outbox_trace"))
                .hasSize(2)
                .noneMatch(frames -> frames.contains("Ann") || frames.contains("Bob"));
        assertThat(query("SELECT last_trace FROM outbox_delivery")).allMatch(trace -> trace.length() < 300);
        assertThat(waiting())
                .extracting(WaitingEvent::lastFailure)
                .containsExactlyInAnyOrderElementsOf(
                        thrown.stream().map(Causes::describe).toList());
    }

    @Test
    void anEventKeepsItsWholeTraceIfTheFramesCannotBeShared() {
        start(manual(Notes.class));
        script.failAlways("a");
        node.fire(new Note("a"));
        database.execute("ALTER TABLE outbox_trace ADD CHECK (used_at < 0)");

        var thrown = outbox.dispatch().get(0).failures().get(0);

        assertThat(query("SELECT last_trace FROM outbox_delivery"))
                .containsExactly(Causes.describe(thrown).trace());
    }

    @Test
    void anyErrorTextIsRecordedShortened() {
        start(manual(Notes.class));
        script.on("odd", () -> {
            throw new Script.Refused("nul \0 emoji 🙂 lone \uD800 end");
        });
        script.on("huge", () -> {
            throw new Script.Refused("x".repeat(1 << 20));
        });
        script.on("mute", () -> {
            throw new Mute();
        });
        node.fire(new Note("odd"), new Note("huge"), new Note("mute"));

        outbox.dispatch();

        assertThat(waiting())
                .hasSize(3)
                .allMatch(event -> event.attempts() == 1)
                .extracting(WaitingEvent::lastFailure)
                .allMatch(failure -> failure.trace().length() <= 8000)
                .anyMatch(failure -> failure.trace().contains("emoji 🙂 lone"))
                .anyMatch(failure -> failure.exception().equals(Mute.class.getName()));
    }

    static class Mute extends RuntimeException {
        @Override
        public String getMessage() {
            throw new UnsupportedOperationException();
        }
    }
}
