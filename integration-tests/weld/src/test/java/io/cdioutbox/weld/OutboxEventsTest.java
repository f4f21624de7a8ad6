package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.DeliveryFailed;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Inline;
import io.cdioutbox.QueueDispatched;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import org.junit.jupiter.api.Test;

/** The CDI events that the outbox fires itself. */
class OutboxEventsTest extends OnPostgres {

    @Dependent
    static class Watcher {
        void dispatched(@Observes QueueDispatched event, Script script) {
            script.see(event);
        }

        void first(@Observes @Priority(1) DeliveryFailed event, Script script) {
            script.see(event);
            script.see("first");
        }

        void second(@Observes @Priority(2) DeliveryFailed event, Script script) {
            script.see("second");
        }
    }

    @Dependent
    static class Saboteur {
        void dispatched(@Observes QueueDispatched event) {
            throw new Script.Refused("observer");
        }

        void failed(@Observes DeliveryFailed event) {
            throw new Script.Refused("observer");
        }

        void dead(@Observes DeadLettered event) {
            throw new Script.Refused("observer");
        }
    }

    @Dependent
    static class Compensation {
        @Durable
        void on(@Observes DeadLettered dead, Journal journal) {
            journal.handle("compensate " + dead.key() + " " + dead.reason());
        }
    }

    @Dependent
    static class InlineWatcher {
        @Inline
        void dispatched(@Observes QueueDispatched event, Script script) {
            script.see(event);
        }

        @Inline
        void failed(@Observes DeliveryFailed event, Script script) {
            script.see(event);
        }
    }

    @Dependent
    static class DurableWatcher {
        @Durable
        void dispatched(@Observes QueueDispatched event) {}
    }

    @Test
    void inlineObserversGetThemToo() {
        start(working(Notes.class, InlineWatcher.class));
        script.fail("a", 1);

        node.fire(new Note("a"));

        await().untilAsserted(
                        () -> assertThat(script.seen(QueueDispatched.class)).hasSize(1));
        assertThat(script.seen(DeliveryFailed.class)).hasSize(1);
    }

    @Test
    void aHandlerOfQueueDispatchedFailsTheDeployment() {
        assertThatThrownBy(() -> start(manual(DurableWatcher.class)))
                .hasMessageContainingAll("#dispatched", "QueueDispatched outside a transaction", "Remove @Durable");
    }

    @Test
    void queueDispatchedCountsWhatWasDelivered() {
        start(working(Notes.class, Steps.class, Watcher.class));

        node.fire(new Note("a"), new Note("b"), new Note("c"));

        await().until(() -> script.seen(QueueDispatched.class).stream()
                        .mapToInt(QueueDispatched::count)
                        .sum()
                == 3);
        assertThat(script.seen(QueueDispatched.class))
                .allMatch(event -> event.queue().equals(Notes.QUEUE) && event.count() > 0);
    }

    @Test
    void deliveryFailedTellsOfEveryAttemptInPriorityOrder() {
        start(manual(Notes.class, Watcher.class).setting("outbox.retry.max-attempts", "2"));
        script.failAlways("a");
        node.fire(new Note("a"));

        outbox.dispatch();
        outbox.waiting(Filter.all()).retryNow();
        outbox.dispatch();

        assertThat(script.seen(DeliveryFailed.class))
                .allMatch(failed -> failed.cause() instanceof Script.Refused)
                .extracting(failed -> failed.delivery().attempt(), DeliveryFailed::event, DeliveryFailed::last)
                .containsExactly(tuple(1, new Note("a"), false), tuple(2, new Note("a"), true));
        assertThat(script.seen(String.class)).containsExactly("first", "second", "first", "second");
    }

    @Test
    void observersThatThrowAreLoggedAndChangeNoOutcome() {
        start(working(Notes.class, Saboteur.class).setting("outbox.retry.max-attempts", "2"));
        script.fail("once", 1);
        script.failAlways("always");

        try (var log = new CapturedLog()) {
            node.fire(new Note("once"), new Note("always"));

            awaitEmpty();
            await().untilAsserted(() -> assertThat(log.messages()).anyMatch(line -> line.contains("DeliveryFailed")));
        }
        assertThat(written()).containsExactly("once");
        assertThat(deadLetters()).hasSize(1);
        assertThat(script.calls()).hasSize(4);
    }

    @Test
    void aDurableObserverCompensatesForEachDeadLetter() {
        start(manual(Steps.class, Notes.class, Compensation.class).setting("outbox.retry.max-attempts", "1"));
        script.failAlways("note");
        node.fire(new Note("note"), new Step("k", "step"));

        outbox.waiting(Filter.all().key("k")).setAside();
        outbox.dispatch(Notes.QUEUE);
        outbox.dispatch();

        assertThat(written()).containsExactlyInAnyOrder("compensate k SET_ASIDE", "compensate null HANDLER_FAILED");
    }

    @Test
    void aCompensationThatDiesDoesNotCompensateForItselfWithoutEnd() {
        start(manual(Notes.class, Compensation.class).setting("outbox.retry.max-attempts", "1"));
        script.failAlways("note");
        script.fail("compensate null HANDLER_FAILED", 50);
        node.fire(new Note("note"));

        outbox.dispatch(Notes.QUEUE);
        outbox.dispatch();

        assertThat(waiting()).isEmpty();
        assertThat(deadLetters()).hasSize(2);
    }
}
