package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One {@link Application} may serve any number of kits and nodes. */
class SharedApplicationTest {
    private static final Application SHARED = Application.of(Counter.class);

    @RegisterExtension
    OutboxKit kit = OutboxKit.of(SHARED);

    @Inject
    Counter counter;

    public record Tick() {}

    @ApplicationScoped
    static class Counter {
        private final AtomicInteger calls = new AtomicInteger();

        AtomicInteger calls() {
            return calls;
        }

        @Durable
        void count(@Observes Tick tick) {
            calls.incrementAndGet();
        }
    }

    @RepeatedTest(2)
    void eachKitDeliversTwice() {
        kit.fire(new Tick());

        kit.deliverTwice();

        assertThat(counter.calls()).hasValue(2);
    }

    @Test
    void aNodeKeepsItsWorker() {
        try (var node = OutboxNode.start(SHARED)) {
            node.fire(new Tick());

            await().atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
                    .untilAsserted(
                            () -> assertThat(node.bean(Counter.class).calls()).hasValue(1));
        }
    }
}
