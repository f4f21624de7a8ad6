package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Ordering;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** What keeps due events waiting shows in health and the log. A lease of 2 s has that happen after 6 s and not 30. */
class StallsTest extends OnPostgres {

    @Test
    void aLockedTableIsLoggedOnceWithoutAnyoneAskingForHealth() throws Exception {
        start(impatient(Notes.class));
        var gate = script.block("a");
        node.fire(new Note("a"));
        gate.awaitReached();
        try (var log = new CapturedLog();
                var locker = DriverManager.getConnection(database.url(), database.user(), database.password());
                var statement = locker.createStatement()) {
            locker.setAutoCommit(false);
            statement.execute("LOCK TABLE outbox_delivery IN SHARE MODE");
            gate.open();

            await().until(() -> log.messages().stream().anyMatch(line -> line.contains("Delivery has stalled")));
            awaitStall("holds a lock");
            locker.rollback();

            awaitWritten("a");
            await().until(() -> log.messages().stream().anyMatch(line -> line.contains("no longer stalled")));
            assertThat(log.messages())
                    .filteredOn(line -> line.contains("Due events wait in"))
                    .hasSize(1);
        }
    }

    @Test
    void twoApplicationsWithOneQueueNameAreNamed() {
        var one = start(impatient(LanesTest.FifoSteps.class));
        var other = start(impatient(LanesTest.FifoNotes.class));
        for (int i = 0; i < 100; i++) {
            one.fire(new Step("k", "step " + i));
            other.fire(new Note("note " + i));
        }

        awaitStall("outbox.table-prefix");
    }

    @Dependent
    static class SixQueues {
        @Durable(queue = "a")
        void a(@Observes Note note, Journal journal) {
            journal.callOut("call");
        }

        @Durable(queue = "b")
        void b(@Observes Note note, Journal journal) {
            journal.callOut("call");
        }

        @Durable(queue = "c")
        void c(@Observes Note note, Journal journal) {
            journal.callOut("call");
        }

        @Durable(queue = "d")
        void d(@Observes Note note, Journal journal) {
            journal.callOut("call");
        }

        @Durable(queue = "e")
        void e(@Observes Note note, Journal journal) {
            journal.callOut("call");
        }

        @Durable(queue = "f")
        void f(@Observes Note note, Journal journal) {
            journal.callOut("call");
        }
    }

    @Test
    void slowHandlersNeverExceedTwiceTheConcurrencyAndHealthSaysSo() {
        start(impatient(SixQueues.class).setting("outbox.concurrency", "2"));
        var gate = script.gate();
        script.on("call", gate::pass);
        node.fire(new Note("n"));

        await().until(() -> script.calls().size() >= 4);
        awaitStall("hold every slot");
        assertThat(script.calls()).hasSize(4);
        assertThat(outbox.health().finding(Health.Subject.WORKER).detail()).startsWith("At the ceiling");

        gate.open();
        awaitEmpty();
    }

    @Dependent
    static class Moved {
        @Durable(queue = "new", ordering = Ordering.PER_KEY, aliases = "io.cdioutbox.weld.Steps#on(Step)")
        void on(@Observes Step step, Journal journal) {
            journal.handle(step.text());
        }
    }

    @Test
    void aNodeThatMovesAHandlerFiresOnlyOnceAStalledOldNodeKnows() throws Exception {
        var tap = new Tap();
        var old = start(working(Steps.class).wrapDataSource(tap::before).setting("outbox.lease-duration", "2m"));
        old.fire(new Step("k", "first"));
        awaitWritten("first");
        var stall = script.gate();
        tap.hangAt(stall);
        stall.awaitReached();

        start(working(Moved.class));
        var firing = CompletableFuture.runAsync(() -> node.fire(new Step("k", "second")));
        assertThat(firing).failsWithin(Duration.ofSeconds(3)).withThrowableOfType(TimeoutException.class);

        stall.open();
        firing.get();
        awaitWritten("second");
    }

    @Test
    void anUnorderedEventThatKeepsFailingShowsInHealth() {
        start(manual(Notes.class).setting("outbox.retry.initial-delay", "5m"));
        script.failAlways("a");
        node.fire(new Note("a"));
        for (int attempt = 1; attempt <= 5; attempt++) {
            assertThat(outbox.statistics().queue(Notes.QUEUE).failing()).isZero();
            outbox.waiting(Filter.all()).retryNow();
            outbox.dispatch();
        }

        awaitStall("Calls fail in " + Notes.QUEUE);
    }

    private Application impatient(Class<?> bean) {
        return working(bean).setting("outbox.lease-duration", "2s");
    }

    private void awaitStall(String cause) {
        await().untilAsserted(() -> assertThat(outbox.health().finding(Health.Subject.PROGRESS))
                .matches(finding -> finding.status() == Health.Status.DEGRADED
                        && finding.detail().contains(cause)));
    }
}
