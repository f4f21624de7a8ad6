package io.cdioutbox.weld;

import static io.cdioutbox.Health.Subject.ARCHIVAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.Application;
import io.opentelemetry.api.OpenTelemetry;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.junit.jupiter.api.Test;

class MetricsTest extends OnPostgres {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

    private final Collector collector = new Collector();
    private final AtomicReference<Instant> now = new AtomicReference<>(NOON);

    @ApplicationScoped
    static class Batched {
        static final String QUEUE = Batched.class.getName();

        @Durable(name = "batched", transactional = false)
        void on(@Observes Batch<Note> notes) {}
    }

    @ApplicationScoped
    static class Calling {
        @Durable(transactional = false, concurrency = 40)
        void on(@Observes Step step, Journal journal) {
            journal.callOut(step.text());
        }
    }

    private Application measured(Application application) {
        return application.bean(OpenTelemetry.class, collector.sdk);
    }

    private Application onTheClock(Class<?>... beans) {
        return measured(manual(beans)).bean(OutboxClock.class, now::get);
    }

    @Test
    void onlyCommittedEventsCountAsFiredOnceForEachHandler() {
        start(measured(manual(Notes.class, Batched.class)));
        node.fire(new Note("a"), new Note("b"), new Note("c"));
        assertThatThrownBy(() -> node.transaction(() -> {
                    node.fire(new Note("undone"));
                    throw new Script.Refused("undone");
                }))
                .isInstanceOf(Script.Refused.class);

        assertThat(collector.total("outbox.events.fired", Notes.QUEUE)).isEqualTo(3);
        assertThat(collector.total("outbox.events.fired", Batched.QUEUE)).isEqualTo(3);
        assertThat(collector.count("outbox.transaction.rows")).isEqualTo(1);
        assertThat(collector.total("outbox.transaction.rows")).isEqualTo(6);
    }

    @Test
    void aBatchCountsEachOfItsEventsAndOneCall() {
        start(measured(manual(Batched.class)));
        node.fire(new Note("a"), new Note("€"));
        outbox.dispatch();

        assertThat(collector.points("outbox.events.delivered"))
                .extracting(point -> point.getAttributes().get(Collector.HANDLER))
                .containsExactly("batched");
        assertThat(collector.total("outbox.events.delivered", Batched.QUEUE)).isEqualTo(2);
        assertThat(collector.total("outbox.batch.size")).isEqualTo(2);
        assertThat(collector.count("outbox.handler.duration")).isEqualTo(1);
        assertThat(collector.total("outbox.payload.size")).isEqualTo(2 * "{\"text\":\"\"}".length() + 1 + 3);
    }

    @Test
    void failuresAttemptsAndDeadLettersAreCounted() {
        start(measured(working(Notes.class)));
        script.fail("flaky", 2);
        script.on("hopeless", () -> {
            throw new PermanentFailure("no");
        });
        node.fire(new Note("flaky"), new Note("hopeless"));

        await().untilAsserted(() -> {
            assertThat(collector.total("outbox.events.delivered")).isEqualTo(1);
            assertThat(collector.total("outbox.events.failed", Notes.QUEUE)).isEqualTo(3);
            assertThat(collector.total("outbox.events.dead_lettered", Notes.QUEUE))
                    .isEqualTo(1);
            assertThat(collector.total("outbox.delivery.attempts")).isEqualTo(3);
        });
        assertThat(collector.points("outbox.handler.duration"))
                .extracting(point -> point.getAttributes().get(Collector.ERROR_TYPE))
                .containsExactlyInAnyOrder(null, Script.Refused.class.getName(), PermanentFailure.class.getName());
    }

    @Test
    void lagRunsFromFiringOrFromTheEndOfADelay() {
        start(onTheClock(Notes.class, Steps.class));
        node.fire(new Note("at once"));
        node.transaction(() -> outbox.event(new Step("k", "later"))
                .notBefore(NOON.plusSeconds(50))
                .fire());
        now.set(NOON.plusSeconds(60));
        outbox.dispatch();

        assertThat(collector.total("outbox.delivery.lag", Notes.QUEUE)).isEqualTo(60);
        assertThat(collector.total("outbox.delivery.lag", Steps.QUEUE)).isEqualTo(10);
    }

    @Test
    void gaugesShowWhatIsStoredUntilTheApplicationStops() {
        start(onTheClock(Notes.class, Steps.class));
        script.failAlways("head");
        node.fire(new Step("k", "head"), new Step("k", "behind"), new Note("aside"));
        outbox.waiting(Filter.all().queue(Notes.QUEUE)).setAside();
        outbox.dispatch();
        now.set(NOON.plusSeconds(90));

        await().untilAsserted(() -> {
            assertThat(collector.total("outbox.backlog.size", Steps.QUEUE)).isEqualTo(2);
            assertThat(collector.total("outbox.backlog.age", Steps.QUEUE)).isEqualTo(90);
            assertThat(collector.total("outbox.lanes.blocked", Steps.QUEUE)).isEqualTo(1);
            assertThat(collector.total("outbox.dead_letters", Notes.QUEUE)).isEqualTo(1);
        });
        redeploy(onTheClock(Notes.class));
        await().until(() -> collector.total("outbox.orphans", Steps.QUEUE) == 2);
        node.close();
        assertThat(collector.points("outbox.backlog.size")).isEmpty();
    }

    @Test
    void aGaugeTellsWhichQueueIsHeld() {
        start(onTheClock(Notes.class, Steps.class));
        script.on("busy", () -> {
            throw new RetryLater(Duration.ofDays(1));
        });
        node.fire(new Note("busy"));

        outbox.dispatch();

        await().until(() -> collector.total("outbox.queue.held", Notes.QUEUE) == 1);
        assertThat(collector.total("outbox.queue.held", Steps.QUEUE)).isZero();
    }

    @Test
    void anOutageShowsAsFailedPollsAndNeverAsAnEmptyBacklog() {
        var tap = new Tap();
        start(measured(working(Notes.class)).wrapDataSource(tap::before));
        await().until(() -> collector.total("outbox.polls.idle") > 0
                && !collector.points("outbox.backlog.size").isEmpty());
        assertThat(collector.total("outbox.polls.failed")).isZero();

        tap.refuse();
        await().until(() -> collector.total("outbox.polls.failed") > 0
                && collector.points("outbox.backlog.size").isEmpty());
        tap.open();
    }

    @Test
    void aFailingSinkShowsInMetricsAndInTheHealthOfEveryNodeUntilItIsMended() {
        var full = new AtomicBoolean(true);
        UnaryOperator<Application> archiving = application -> application
                .bean(OutboxClock.class, now::get)
                .bean(ArchiveSink.class, batch -> {
                    if (full.get()) {
                        throw new IOException("The disk is full");
                    }
                })
                .setting("outbox.history.enabled", "true")
                .setting("outbox.history.retention", "1m")
                .setting("outbox.history.interval", "100ms");
        start(archiving.apply(measured(working(Notes.class))));
        start(archiving.apply(manual(Notes.class)));
        node.fire(new Note("a"), new Note("b"));
        awaitEmpty();
        await().until(() -> outbox.health().finding(ARCHIVAL).status() == Health.Status.UP);

        now.set(NOON.plusSeconds(16 * 60));
        await().until(() -> outbox.health().finding(ARCHIVAL).status() == Health.Status.DOWN
                && collector.total("outbox.archival.failures") > 0);
        assertThat(node.bean(HealthCheck.class, Readiness.Literal.INSTANCE)
                        .call()
                        .getStatus())
                .isEqualTo(HealthCheckResponse.Status.UP);

        full.set(false);
        await().until(() -> outbox.health().finding(ARCHIVAL).status() == Health.Status.UP);
        assertThat(collector.total("outbox.archival.batch.size")).isEqualTo(2);
        assertThat(collector.total("outbox.archival.bytes")).isPositive();
        assertThat(collector.count("outbox.archival.duration")).isEqualTo(1);
    }

    @Test
    void aNodeThatWaitsForItsShareCountsContention() {
        start(working(Calling.class));
        var gate = script.gate();
        script.on("slow", gate::pass);
        node.fire(
                IntStream.range(0, 40).mapToObj(n -> new Step("k" + n, "slow")).toArray());
        await().until(() -> script.calls("slow") == 40);

        start(measured(working(Calling.class)));
        await().until(() -> collector.total("outbox.lease.contention", Calling.class.getName()) > 0);
    }
}
