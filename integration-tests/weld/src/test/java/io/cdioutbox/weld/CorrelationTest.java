package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Batch;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Headers that only inform, and the context of the outbox's own log lines. */
class CorrelationTest extends OnPostgres {
    private static final ThreadLocal<String> CORRELATION_ID = new ThreadLocal<>();
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private final Logger logger = Logger.getLogger("io.cdioutbox");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    /** Writes each line with the thread's context, as a log pattern with MDC values does. */
    private final Handler log = new Handler() {
        @Override
        public void publish(LogRecord entry) {
            lines.add("[" + TENANT.get() + " " + CORRELATION_ID.get() + "] " + entry.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @ApplicationScoped
    static class CorrelationPropagator implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            var id = CORRELATION_ID.get();
            return id == null ? Map.of() : Map.of("correlation-id", id);
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            CORRELATION_ID.set(headers.get("correlation-id"));
            return CORRELATION_ID::remove;
        }

        @Override
        public boolean onlyInforms() {
            return true;
        }
    }

    @ApplicationScoped
    static class TenantPropagator implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of("tenant", TENANT.get());
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            if ("gone".equals(headers.get("tenant"))) {
                throw new AssertionError("no such tenant");
            }
            TENANT.set(headers.get("tenant"));
            return TENANT::remove;
        }
    }

    @Dependent
    static class Batches {
        @Durable
        void on(@Observes Batch<Step> batch, Script script) {
            var own = batch.deliveries().stream()
                    .map(delivery -> delivery.headers().get("correlation-id"))
                    .toList();
            script.see(TENANT.get() + " " + CORRELATION_ID.get() + " " + own);
        }
    }

    @Dependent
    static class Letters {
        @Durable
        void on(@Observes DeadLettered letter, Script script) {
            script.see(TENANT.get() + " " + CORRELATION_ID.get());
        }
    }

    @BeforeEach
    void captureLog() {
        logger.addHandler(log);
    }

    @AfterEach
    void clear() {
        logger.removeHandler(log);
        CORRELATION_ID.remove();
        TENANT.remove();
    }

    @Test
    void headersThatOnlyInformSplitNoBatchAndAreRestoredOnlyIfAllItsEventsShareThem() {
        startWith(Batches.class);
        fireAs("acme", "a", new Step("k", "1"));
        fireAs("acme", "b&&c", new Step("k", "2"));
        fireAs("acme", null, new Step("k", "3"));
        fireAs("acme2", "d", new Step("k", "4"), new Step("k", "5"));
        fireAs("acme", "d", new Step("k", "6"));

        outbox.dispatch();

        assertThat(script.seen(String.class))
                .containsExactly("acme null [a, b&&c, null]", "acme2 d [d, d]", "acme d [d]");
    }

    @Test
    void aFailureADeadLetterAndAHoldAreLoggedInTheirEventsContext() {
        startWith(Notes.class, Letters.class);
        script.failAlways("failing");
        script.on("dead", () -> {
            throw new PermanentFailure("no");
        });
        script.on("held", () -> {
            throw RetryLater.thisEvent(Duration.ofHours(1));
        });
        fireAs("acme", "a", new Note("failing"));
        fireAs("zenith", "b", new Note("dead"));
        fireAs("acme", "c", new Note("held"));

        outbox.dispatch();
        outbox.dispatch();

        assertThat(lineWith("will be retried")).startsWith("[acme a]");
        assertThat(lineWith("is now a dead letter")).startsWith("[zenith b]");
        assertThat(lineWith("threw RetryLater")).startsWith("[acme c]");
        assertThat(script.seen(String.class)).containsExactly("zenith b");
    }

    @Test
    void aFailureToRestoreIsLoggedInTheRestOfTheContext() {
        startWith(Notes.class);
        fireAs("gone", "a", new Note("a"));

        outbox.dispatch();

        assertThat(lineWith("will be retried")).startsWith("[null a]").contains("no such tenant");
        assertThat(waiting()).singleElement().matches(event -> event.attempts() == 1);
    }

    private void startWith(Class<?>... handlers) {
        start(manual(handlers).beans(TenantPropagator.class, CorrelationPropagator.class));
    }

    private String lineWith(String text) {
        List<String> found = lines.stream().filter(line -> line.contains(text)).toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    private void fireAs(String tenant, String correlationId, Object... events) {
        TENANT.set(tenant);
        CORRELATION_ID.set(correlationId);
        node.fire(events);
        TENANT.remove();
        CORRELATION_ID.remove();
    }
}
