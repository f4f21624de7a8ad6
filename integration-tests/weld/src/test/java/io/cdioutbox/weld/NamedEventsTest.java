package io.cdioutbox.weld;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** {@code replacing} and {@code cancel} through CDI and JTA. The statements are tested on every database in the core. */
class NamedEventsTest extends OnPostgres {
    record Reindex(String text) {}

    record Invoice(String text) {}

    @ApplicationScoped
    static class Index {
        @Durable
        void on(@Observes Reindex event, Journal journal) {
            journal.handle(event.text());
        }
    }

    @ApplicationScoped
    static class Audit {
        @Durable(name = "audit")
        void on(@Observes Batch<Reindex> batch, Journal journal) {
            batch.events().forEach(event -> journal.handle("audit " + event.text()));
        }
    }

    @ApplicationScoped
    static class CancelsTooLate {
        void on(@Observes(during = AFTER_SUCCESS) Invoice event, Outbox outbox, Script script) {
            try {
                script.see(outbox.cancel(Reindex.class, 7));
            } catch (IllegalStateException e) {
                script.see(e);
            }
        }
    }

    @ApplicationScoped
    static class Billing {
        @Durable(store = "billing")
        void on(@Observes Invoice event) {}
    }

    @Test
    void onlyTheLatestOfAClassAndANameWaitsForEachHandler() {
        start(manual(Index.class, Audit.class, Steps.class));
        replace("1");
        node.transaction(() -> {
            outbox.event(new Reindex("2")).replacing("7").fire();
            outbox.event(new Reindex("3")).replacing(7L).fire();
            outbox.event(new Reindex("other name")).replacing(8).fire();
            outbox.event(new Step("k", "other class")).replacing(7).fire();
        });
        fire("4", firing -> firing.replacing(7).onlyFor("audit"));

        outbox.dispatch();

        assertThat(written())
                .containsExactlyInAnyOrder("3", "audit 4", "other name", "audit other name", "other class");
        assertThat(query("SELECT copies FROM outbox_name")).isEmpty();
    }

    @Test
    void aDuplicateIdAndARollbackReplaceNothing() {
        start(manual(Index.class));
        fire("first", firing -> firing.id("webhook").replacing(7));
        fire("duplicate", firing -> firing.id("webhook").replacing(7));
        assertThatThrownBy(() -> node.transaction(() -> {
                    outbox.event(new Reindex("rolled back")).replacing(7).fire();
                    assertThat(waiting()).hasSize(1);
                    assertThat(cancel()).isTrue();
                    throw new Script.Refused("rollback");
                }))
                .hasStackTraceContaining("Refused");

        outbox.dispatch();

        assertThat(written()).containsExactly("first");
    }

    @Test
    void aCancelSeesWhatItsTransactionHasFiredAndLeavesWhatFollowsIt() {
        start(manual(Index.class, Audit.class));
        node.transaction(() -> {
            assertThat(cancel()).isFalse();
            outbox.event(new Reindex("cancelled")).replacing(7).onlyFor("audit").fire();
            assertThat(cancel()).isTrue();
            assertThat(cancel()).isFalse();
            outbox.event(new Reindex("kept"))
                    .replacing(7)
                    .onlyFor(Index.class.getName() + "#on(Reindex)")
                    .fire();
        });

        assertThat(waiting())
                .singleElement()
                .matches(event -> event.event().payload().contains("kept"));
        assertThat(cancel()).as("with no transaction").isTrue();
        assertThat(waiting()).isEmpty();
        assertThat(deadLetters()).isEmpty();
    }

    @Test
    void aLockedNameIsExplainedToACancelAndAReplacement() {
        start(manual(Index.class));
        Function<Runnable, CompletableFuture<Throwable>> elsewhere = call ->
                CompletableFuture.supplyAsync(() -> catchThrowable(call::run), task -> new Thread(task).start());
        node.transaction(() -> {
            cancel();
            for (var thrown : List.of(elsewhere.apply(this::cancel), elsewhere.apply(() -> replace("late")))) {
                assertThat(thrown.join())
                        .hasStackTraceContaining("Reindex could not be cancelled or replaced by its name: another");
            }
        });
    }

    @Test
    void aDeadlockOfTwoCancelsIsExplained() {
        start(manual(Index.class));
        var bothHoldOne = new Phaser(2);
        IntFunction<CompletableFuture<Throwable>> startingWith = first -> CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> node.transaction(() -> {
                    outbox.cancel(Reindex.class, first);
                    bothHoldOne.arriveAndAwaitAdvance();
                    outbox.cancel(Reindex.class, 1 - first);
                })),
                task -> new Thread(task).start());

        assertThat(List.of(startingWith.apply(0), startingWith.apply(1)).stream()
                        .map(CompletableFuture::join)
                        .filter(Objects::nonNull))
                .singleElement(THROWABLE)
                .hasStackTraceContaining(
                        "Reindex could not be cancelled or replaced by its name: this transaction was in a deadlock");
    }

    @Test
    void aCancelRollsBackTheHandlerThatRunsOnAnotherNode() {
        var gate = script.block("timeout");
        var worker = start(working(Index.class));
        start(manual(Index.class));
        replace("timeout");
        gate.awaitReached();

        assertThat(cancel()).isTrue();
        gate.open();
        worker.outbox().dispatch();

        assertThat(written()).isEmpty();
        assertThat(script.calls()).containsExactly("timeout");
    }

    @Test
    void aCancelledOrReplacedEventThatWaitsInMemoryIsNotCalled() {
        var gate = script.block("head");
        start(working(Steps.class));
        node.transaction(() -> List.of("head", "cancelled", "replaced")
                .forEach(text ->
                        outbox.event(new Step("k", text)).replacing(text).fire()));
        gate.awaitReached();

        outbox.cancel(Step.class, "cancelled");
        node.transaction(outbox.event(new Step("k", "latest")).replacing("replaced")::fire);
        gate.open();
        awaitEmpty();

        assertThat(script.calls()).containsExactly("head", "latest");
    }

    @Test
    void aRunningCallThatWasReplacedCommitsUnlessTheLaterOneHas() {
        var first = script.block("1");
        var second = script.block("2");
        var third = script.block("3");
        start(working(Index.class).setting("outbox.concurrency", "4"));
        replace("1");
        first.awaitReached();
        replace("2");
        second.awaitReached();
        replace("3");
        third.awaitReached();

        first.open();
        awaitWritten("1");
        third.open();
        awaitWritten("3");
        second.open();
        outbox.dispatch();

        assertThat(written()).containsExactly("1", "3");
    }

    @Test
    void aHandlerCommitsAlthoughEachOfItsCallsIsReplacedMeanwhile() {
        start(manual(Steps.class));
        var fired = new AtomicInteger();
        Runnable next = () -> node.transaction(
                outbox.event(new Step("k", "" + fired.incrementAndGet())).replacing(7)::fire);
        List.of("1", "2", "3")
                .forEach(text -> script.on(
                        text,
                        () -> atOnce(1, thread -> {
                            next.run();
                            return true;
                        })));
        next.run();

        await().until(() -> outbox.dispatch() != null && waiting().isEmpty());

        assertThat(written()).containsExactly("1", "2", "3", "4");
    }

    @Test
    void aCancelAfterItsTransactionHasEndedIsRefused() {
        start(manual(Index.class, CancelsTooLate.class));
        replace("waits");

        node.fire(new Invoice("a"));

        assertThat(script.seen(Throwable.class))
                .singleElement()
                .asString()
                .contains("cancel", "has ended", "REQUIRES_NEW");
        assertThat(waiting()).hasSize(1);
    }

    @Test
    void cancellingAFailingHeadLetsItsLaneGoOn() {
        script.failAlways("head");
        start(working(Steps.class).setting("outbox.retry.initial-delay", "1h").setting("outbox.retry.max-delay", "1h"));
        node.transaction(outbox.event(new Step("k", "head")).replacing(7)::fire);
        node.fire(new Step("k", "next"));
        await().until(() -> outbox.waiting(Filter.all()).blockedLanes().count() == 1);

        outbox.cancel(Step.class, 7);

        awaitWritten("next");
    }

    @Test
    void aHandlerThatCancelsItsOwnNameKeepsItsCopyAndOneThatReplacesItGoesOn() {
        start(manual(Index.class, Audit.class));
        script.on("cancels", () -> script.see(cancel()));
        script.on("audit batch cancels", () -> script.see(cancel()));
        script.on("tick", () -> outbox.event(new Reindex("next"))
                .delay(Duration.ofDays(1))
                .replacing(7)
                .fire());

        replace("cancels");
        outbox.dispatch(Index.class.getName());
        replace("batch cancels");
        outbox.dispatch(Audit.class.getName());
        assertThat(script.seen(Boolean.class)).containsExactly(true, true);
        replace("tick");
        outbox.dispatch(Index.class.getName());

        assertThat(written()).containsExactly("cancels", "audit batch cancels", "tick");
        assertThat(waiting())
                .hasSize(2)
                .allMatch(event -> event.event().payload().contains("next"));
    }

    @Test
    void badOptionsAreRefusedWithTheRemedy() {
        start(manual(Index.class));
        Outbox.Firing firing = outbox.event(new Reindex("a"));

        assertThatThrownBy(() -> firing.delay(Duration.ofMillis(-1))).hasMessageContainingAll("negative", "notBefore");
        assertThatThrownBy(() -> firing.replacing(new Object()))
                .hasMessageContainingAll("name", "no stable text", "Use a string");
        assertThatThrownBy(() -> firing.replacing(null)).hasMessageContaining("flush first");
        assertThatThrownBy(() -> outbox.cancel(Reindex.class, new byte[1])).hasMessageContaining("no stable text");
        assertThatThrownBy(() -> outbox.cancel(Record.class, 7)).hasMessageContaining("only a supertype");

        node.transaction(firing.delay(ChronoUnit.FOREVER.getDuration())::fire);
        assertThat(waiting().get(0).dueAt()).hasToString("9999-12-31T00:00:00Z");
    }

    @Test
    void replacingIsRefusedForAHandlerInAnotherStore() {
        start(manual(Billing.class).store("billing"));

        assertThatThrownBy(() -> node.transaction(outbox.event(new Invoice("a")).replacing(7)::fire))
                .hasStackTraceContaining("runs in the store billing");
        assertThat(waiting()).isEmpty();
    }

    @Test
    void replacingIsRefusedUntilTheNodesOfTheFirstReleaseHaveLeft() {
        start(manual(Index.class));
        database.execute("INSERT INTO outbox_lease VALUES (1, " + Long.MAX_VALUE / 2 + ", 'old', 'worker')");
        await().untilAsserted(() ->
                assertThatThrownBy(() -> replace("1")).hasStackTraceContaining("Upgrade every node first"));

        database.execute("DELETE FROM outbox_lease WHERE node = 'old'");

        await().ignoreExceptions().untilAsserted(() -> replace("2"));
        assertThat(waiting())
                .singleElement()
                .matches(event -> event.event().payload().contains("2"));
    }

    private boolean cancel() {
        return outbox.cancel(Reindex.class, 7);
    }

    private void replace(String text) {
        fire(text, firing -> firing.replacing(7));
    }

    private void fire(String text, UnaryOperator<Outbox.Firing> options) {
        node.transaction(options.apply(outbox.event(new Reindex(text)))::fire);
    }
}
