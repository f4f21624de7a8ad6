package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Application code that spoils a worker's transaction, or its thread, without throwing. */
class CarelessCodeTest extends OnPostgres {

    record Audit(String text) {}

    @ApplicationScoped
    static class Forgetful {
        @Durable(transactional = false)
        void on(@Observes Note note, UserTransaction transaction, Journal journal) throws Exception {
            transaction.begin();
            journal.write(note.text());
        }
    }

    @ApplicationScoped
    static class Auditing {
        @Durable(queue = "audited")
        void on(@Observes Note note, Journal journal, Event<Audit> audits) {
            journal.handle(note.text());
            audits.fire(new Audit(note.text()));
        }

        void audit(@Observes(during = TransactionPhase.BEFORE_COMPLETION) Audit audit, Journal journal) {
            if (audit.text().equals("first")) {
                journal.swallowSqlError();
            }
        }
    }

    @ApplicationScoped
    static class Mourner {
        void on(@Observes DeadLettered letter, Journal journal) {
            journal.swallowSqlError();
        }
    }

    @Test
    void aTransactionThatAHandlerLeavesOpenIsRolledBackAndFailsTheAttempt() {
        start(manual(Forgetful.class));
        node.fire(new Note("a"));

        assertThat(outbox.dispatch().get(0).failures())
                .singleElement()
                .asString()
                .contains("left open");
        assertThat(written()).isEmpty();
        assertThat(waiting()).singleElement().matches(event -> event.attempts() == 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHandlerThatEndsItsOwnTransactionWritesNothingAndIsToldWhy(boolean commits) {
        start(manual(Notes.class));
        UserTransaction transaction = node.bean(UserTransaction.class);
        script.on("a", () -> {
            if (commits) {
                transaction.commit();
            } else {
                transaction.rollback();
            }
            transaction.begin();
            write("afterwards");
        });
        node.fire(new Note("a"));
        outbox.dispatch();

        assertThat(written()).isEmpty();
        assertThat(waiting())
                .singleElement()
                .satisfies(event -> assertThat(event.lastFailure().trace()).contains("transactional = false"));
    }

    @ApplicationScoped
    static class Pager {
        void on(@Observes DeadLettered letter) throws InterruptedException {
            Thread.sleep(1200); // Longer than the lease.
        }
    }

    @Test
    void anObserverOfDeadLettersMayTakeLongerThanALease() {
        start(manual(Notes.class, Pager.class).setting("outbox.lease-duration", "1s"));
        script.on("a", () -> {
            throw new PermanentFailure("no");
        });
        node.fire(new Note("a"));
        await().untilAsserted(() -> assertThat(outbox.dispatch()).anyMatch(result -> !result.succeeded()));
        node.fire(new Note("aside"));
        outbox.waiting(Filter.all()).setAside();

        assertThat(deadLetters())
                .extracting(DeadLetter::reason)
                .containsExactly(DeadLetter.Reason.HANDLER_FAILED, DeadLetter.Reason.SET_ASIDE);
    }

    @Test
    void anInterruptedThreadMayFireMoreThanFitsInMemory() {
        start(manual(Notes.class));
        var large = new Note("x".repeat(3 << 20));
        node.transaction(() -> {
            node.fire(large);
            Thread.currentThread().interrupt();
            node.fire(large);
            assertThat(Thread.interrupted()).isTrue();
        });

        assertThat(outbox.waiting(Filter.all()).count()).isEqualTo(2);
    }

    @Test
    void aLaneDoesNotMoveOnWhenAnErrorIsSwallowedAfterTheAcknowledgement() {
        start(manual(Auditing.class));
        node.fire(new Note("first"), new Note("second"));

        outbox.dispatch();

        assertThat(script.calls()).containsExactly("first");
        assertThat(waiting()).hasSize(2).anyMatch(event -> event.attempts() == 1);
    }

    @Test
    void anEventBacksOffWhenAnObserverSpoilsItsBurial() {
        start(manual(Notes.class, Mourner.class));
        script.on("a", () -> {
            throw new PermanentFailure("no");
        });
        node.fire(new Note("a"));

        outbox.dispatch();

        assertThat(deadLetters()).isEmpty();
        assertThat(waiting()).singleElement().matches(event -> event.attempts() == 1);
    }

    @Test
    void aRestOfNoLengthStillHoldsTheQueue() {
        start(manual(Notes.class));
        script.on("a", 2, () -> {
            throw new RetryLater(Duration.ofSeconds(-3));
        });
        node.fire(new Note("a"));

        outbox.dispatch();

        assertThat(script.calls()).containsExactly("a");
    }

    @Test
    void aPermanentFailureIsFinalEvenWhenItsCauseIsALostConnection() {
        start(manual(Notes.class));
        script.on("a", () -> {
            throw new PermanentFailure("no", new SQLException("gone", "08006"));
        });
        node.fire(new Note("a"));

        outbox.dispatch();

        assertThat(script.calls()).containsExactly("a");
        assertThat(deadLetters()).hasSize(1);
    }
}
