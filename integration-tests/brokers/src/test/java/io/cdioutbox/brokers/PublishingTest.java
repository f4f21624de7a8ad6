package io.cdioutbox.brokers;

import static io.cdioutbox.brokers.Jvm.eventually;
import static io.cdioutbox.brokers.MemoryAddOn.SENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.EventType;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Published;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What is published where, whatever the broker. */
class PublishingTest {
    private static final String DESTINATIONS = "outbox.publish.destinations";

    @Published(to = {"memory:payments", " Memory : audit "})
    sealed interface Payment {}

    @EventType(name = "paid", version = 2)
    record Paid(@OrderingKey String order) implements Payment {}

    record Refunded(String order) implements Payment {}

    @Published(to = "memory:payments")
    @EventType(name = "first")
    record Before(String text) {}

    @Published(to = "memory:payments")
    @EventType(name = "second", aliases = "first")
    record After(String text) {}

    @ApplicationScoped
    static class User implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of("user", "ann");
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }

    private static OutboxNode start(Application application) {
        return OutboxNode.start(application.setting("outbox.worker.enabled", "false"));
    }

    @Test
    void eachDestinationIsAQueueThatGetsEverySubtype() {
        try (var node = start(Application.of(Payment.class).setting("outbox.queue.memory.audit.batch-size", "5"))) {
            node.fire(new Paid("7"), new Refunded("7"));
            assertThat(node.outbox().waiting(Filter.all().queue("memory.audit")).list())
                    .extracting(waiting -> waiting.event().handler())
                    .containsOnly("memory:audit(io.cdioutbox.brokers.PublishingTest$Payment)");
            node.outbox().dispatch("memory.payments");

            assertThat(SENT.get("audit")).isEmpty();
            assertThat(SENT.get("payments"))
                    .extracting(message -> message.attributes().get("type") + " "
                            + message.attributes().get("dataversion") + " " + message.key())
                    .containsExactlyInAnyOrder("paid 2 7", Refunded.class.getName() + " 1 null");
        }
    }

    @Test
    void theSettingReplacesTheAnnotation() {
        String destinations =
                "%s = memory:one, %1$s=memory:two ,%s=NONE,".formatted(Before.class.getName(), Payment.class.getName());
        try (var node = start(Application.of(Before.class, Payment.class).setting(DESTINATIONS, destinations))) {
            node.fire(new Before("sent"), new Paid("not sent"));
            node.outbox().dispatch();

            assertThat(SENT).containsOnlyKeys("one", "two").allSatisfy((name, messages) -> assertThat(messages)
                    .extracting(BrokerMessage::data)
                    .containsExactly("{\"text\":\"sent\"}"));
        }
    }

    @Test
    void aMessageNamesItsTenantAndNoOtherContext() {
        try (var node = start(Application.of(Before.class, User.class).tenants("acme"))) {
            node.asTenant("acme", () -> {
                node.fire(new Before("sent"));
                node.outbox().dispatch();
            });

            assertThat(SENT.get("payments").get(0).attributes())
                    .containsEntry("tenant", "acme")
                    .doesNotContainValue("ann");
        }
    }

    @Test
    void anOutageMakesNoDeadLetterOfAnEventWithoutAKey() {
        try (var node = OutboxNode.start(Application.of()
                .setting(DESTINATIONS, Before.class.getName() + "=memory:down")
                .setting("outbox.retry.max-attempts", "1")
                .setting("outbox.retry.initial-delay", "1ms"))) {
            node.fire(new Before("kept"));

            eventually().untilAsserted(() -> assertThat(
                            node.outbox().waiting(Filter.all()).list())
                    .anyMatch(event -> event.attempts() > 1));
        }
    }

    @Test
    void eventsThatWaitAreSentAfterTheirTypeWasRenamed() {
        String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
        try (var node = start(Application.of(Before.class).database(url, "sa", ""))) {
            node.fire(new Before("waiting"));
        }
        try (var node = start(Application.of(After.class).database(url, "sa", ""))) {
            node.outbox().dispatch();

            assertThat(SENT.get("payments")).extracting(BrokerMessage::data).containsExactly("{\"text\":\"waiting\"}");
        }
    }

    @Test
    void eventsThatWaitForAFormerDestinationGoFirstToTheCurrentOne() {
        String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
        try (var node = start(RealBroker.publishing("memory:ordres").database(url, "sa", ""))) {
            node.fire(new OrderPlaced(1, "ann", "pen"));
        }
        try (var node = start(RealBroker.publishing("memory:corrected")
                .database(url, "sa", "")
                .setting("outbox.publish.redirects", "Memory:ordres = memory:corrected"))) {
            node.fire(new OrderPlaced(2, "ann", "ink"));
            node.outbox().dispatch();

            assertThat(SENT).doesNotContainKey("ordres");
            assertThat(SENT.get("corrected"))
                    .extracting(BrokerMessage::data)
                    .satisfiesExactly(first -> assertThat(first).contains("pen"), second -> assertThat(second)
                            .contains("ink"));
        }
    }

    @Test
    void anEventThatCannotBeStoredIsRefusedLoudly() {
        try (var node = start(Application.of(Before.class))) {
            var events = node.bean(BeanManager.class).getEvent();

            assertThatThrownBy(() -> events.fire(new Before("no transaction"))).hasMessageContaining("transaction");
            assertThatThrownBy(() -> events.fireAsync(new Before("async"))
                            .toCompletableFuture()
                            .join())
                    .hasStackTraceContaining("gets no event that is fired with fireAsync");
        }
    }
}
