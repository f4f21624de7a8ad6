package io.cdioutbox.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.EventType;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.UnreadableMessage;
import io.cdioutbox.kafka.KafkaMessages;
import io.cdioutbox.testing.OutboxNode;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.kafka.KafkaMessageFactory;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.net.URI;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReceivingTest {
    private static final String ORDER = "{\"number\":1,\"customer\":\"ann\",\"product\":\"pen\"}";
    private static final List<Delivery> HANDLED = new CopyOnWriteArrayList<>();
    private static final List<String> INITIALIZED = new CopyOnWriteArrayList<>();
    private static OutboxNode node;
    private static Outbox outbox;

    @ApplicationScoped
    static class Handlers {
        @Durable
        void byOwnKey(@Observes OrderPlaced order, Delivery delivery) {
            HANDLED.add(delivery);
        }

        @Durable(key = "product")
        void byProduct(@Observes OrderPlaced order, Delivery delivery) {
            HANDLED.add(delivery);
        }

        void check(@Observes Refunded refund) {
            if (refund.refundId().equals("refused")) {
                throw new IllegalArgumentException("refused");
            }
        }
    }

    record Unrelated(long number, String customer, String product) {
        static {
            INITIALIZED.add("Unrelated");
        }
    }

    sealed interface Payment {}

    @EventType(name = "paid")
    record Paid(@EventId String paymentId) implements Payment {}

    @EventType(name = "refunded")
    record Refunded(@EventId String refundId) implements Payment {}

    @BeforeAll
    static void start() {
        node = OutboxNode.start(RealBroker.publishing("memory:orders")
                .beans(Handlers.class)
                .tenants("acme", "zenith")
                .setting("outbox.worker.enabled", "false"));
        outbox = node.outbox().in(StoreId.DEFAULT);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    /** A valid message with a new id, and then these names and values. A null value removes the attribute. */
    private static BrokerMessage message(String... changes) {
        var attributes = new HashMap<>(Map.of(
                "specversion", "1.0",
                "id", UUID.randomUUID().toString(),
                "source", "/shop",
                "type", "com.shop.order-placed",
                "partitionkey", "ann"));
        for (int i = 0; i < changes.length; i += 2) {
            String value = changes[i + 1];
            attributes.compute(changes[i], (name, before) -> value);
        }
        return new BrokerMessage(attributes, ORDER);
    }

    private static boolean receive(BrokerMessage message) {
        return outbox.receive(message, OrderPlaced.class);
    }

    private static List<Delivery> deliver(Outbox store) {
        HANDLED.clear();
        store.dispatch();
        return List.copyOf(HANDLED);
    }

    @Test
    void aRecordOfTheSdkBecomesOneEventWithItsTimeAndTrace() {
        String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
        var written = KafkaMessageFactory.createWriter("orders")
                .writeBinary(CloudEventBuilder.v1()
                        .withId("41")
                        .withSource(URI.create("/elsewhere"))
                        .withType("com.shop.order-placed")
                        .withTime(OffsetDateTime.parse("2026-03-01T14:00:00+02:00"))
                        .withExtension("traceparent", trace)
                        .withData("application/json", ORDER.getBytes(UTF_8))
                        .build());
        var record = new ConsumerRecord<>("orders", 0, 0, "of the record".getBytes(UTF_8), written.value());
        written.headers().forEach(record.headers()::add);

        assertThat(receive(KafkaMessages.from(record))).isTrue();
        assertThat(receive(KafkaMessages.from(record))).isFalse();

        List<Delivery> deliveries = deliver(outbox);
        assertThat(deliveries).extracting(Delivery::key).containsExactlyInAnyOrder("of the record", "pen");
        assertThat(deliveries).allSatisfy(delivery -> {
            assertThat(delivery.firedAt()).isEqualTo(Instant.parse("2026-03-01T12:00:00Z"));
            assertThat(delivery.headers()).containsEntry("traceparent", trace);
        });
    }

    @Test
    void aHandlerKeepsTheKeyThatItNames() {
        receive(message());
        receive(message("partitionkey", "other"));

        assertThat(deliver(outbox)).extracting(Delivery::key).containsExactlyInAnyOrder("ann", "pen", "other", "pen");
    }

    @Test
    void anIdIsARepeatWithinItsSourceAndAUuidEverywhere() {
        String uuid = UUID.randomUUID().toString();

        assertThat(List.of(
                        receive(message("id", "1")),
                        receive(message("id", "1")),
                        receive(message("id", "1", "source", "/other")),
                        receive(message("id", uuid)),
                        receive(message("id", uuid, "source", "/renamed"))))
                .containsExactly(true, false, true, true, false);
        assertThat(deliver(outbox)).hasSize(6);
    }

    boolean receivePayment(BrokerMessage message) {
        return outbox.receive(message, Payment.class);
    }

    private static BrokerMessage payment(String type, String data) {
        return new BrokerMessage(message("type", type).attributes(), data);
    }

    @Test
    void anEventsOwnIdCountsInAnyMessageAndFromAnyOtherSource() {
        node.transaction(() -> outbox.event(new Paid("by webhook")).fire());
        var withoutId = payment("paid", "{\"paymentId\":null}");

        assertThat(List.of(
                        receivePayment(payment("paid", "{\"paymentId\":\"by webhook\"}")),
                        receivePayment(payment("paid", "{\"paymentId\":\"7\"}")),
                        receivePayment(payment("paid", "{\"paymentId\":\"7\"}")),
                        receivePayment(payment("refunded", "{\"refundId\":\"7\"}")),
                        receivePayment(withoutId),
                        receivePayment(withoutId)))
                .containsExactly(false, true, false, true, true, false);
    }

    @Test
    void aMessageWhoseTransactionRolledBackIsNoRepeat() {
        var message = message();
        assertThatThrownBy(() -> node.transaction(() -> {
                    receive(message);
                    throw new IllegalStateException("rolled back");
                }))
                .hasMessage("rolled back");

        assertThat(receive(message)).isTrue();
        assertThat(deliver(outbox)).hasSize(2);
    }

    @Test
    void aReceivedEventIsNotPublishedAgain() {
        receive(message());
        node.transaction(() -> outbox.event(new OrderPlaced(2, "bo", "ink")).fire());

        assertThat(deliver(outbox)).hasSize(4);
        assertThat(MemoryAddOn.SENT.get("orders"))
                .extracting(BrokerMessage::key)
                .containsExactly("bo");
    }

    @Test
    void aMessageReachesNoOtherTenant() {
        var message = message("tenant", "acme");
        Outbox acme = outbox.in(StoreId.ofTenant("acme"));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.in(StoreId.ofTenant("zenith")).receive(message, OrderPlaced.class))
                .withMessageContaining("from the tenant 'acme', and would go to the tenant zenith");
        assertThat(acme.receive(message, OrderPlaced.class)).isTrue();
        assertThat(deliver(acme)).hasSize(2);
    }

    @Test
    void aTenantsMessageEntersTheDefaultStoreOnlyIfThatIsChosen() {
        var message = message("tenant", "acme");

        assertThatThrownBy(() -> node.outbox().receive(message, OrderPlaced.class))
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("from the tenant 'acme', and would go to the store default");
        assertThat(node.outbox().receive(message(), OrderPlaced.class)).isTrue();
        assertThat(node.outbox().in(StoreId.DEFAULT).receive(message, OrderPlaced.class))
                .isTrue();
        assertThat(deliver(outbox)).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({
        "id,,lacks the attribute id",
        "type,,lacks the attribute type",
        "specversion,,in binary mode",
        "specversion,0.3,specversion is '0.3'",
        "time,yesterday,time is 'yesterday'",
        "dataversion,-1,dataversion is '-1'",
        "dataversion,2,version",
        "type,com.shop.unknown,com.shop.unknown",
        "type,io.cdioutbox.brokers.ReceivingTest$Unrelated,is not a io.cdioutbox.brokers.OrderPlaced"
    })
    void aBadAttributeIsRefusedByName(String name, String value, String problem) {
        assertThatExceptionOfType(UnreadableMessage.class)
                .isThrownBy(() -> receive(message(name, value)))
                .withMessageContainingAll("cannot be received", problem);

        assertThat(deliver(outbox)).isEmpty();
        assertThat(INITIALIZED).isEmpty();
    }

    @Test
    void anObserversFailureIsNoUnreadableMessage() {
        assertThatThrownBy(() -> receivePayment(payment("refunded", "{\"refundId\":\"refused\"}")))
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessage("refused");
    }

    @Test
    void anyTypeIsTooWide() {
        assertThatIllegalArgumentException().isThrownBy(() -> outbox.receive(message(), Object.class));
    }

    @Test
    void anErrorQuotesNoDataAndNoLineBreak() {
        var message = new BrokerMessage(message("id", "a\nSEVERE: b").attributes(), "{\"number\":\"secret\"}");

        assertThatExceptionOfType(UnreadableMessage.class)
                .isThrownBy(() -> receive(message))
                .withMessageContaining("a?SEVERE: b")
                .withMessageNotContaining("secret");
    }

    @Test
    void aRecordWithoutTextIsRefused() {
        assertThatExceptionOfType(UnreadableMessage.class)
                .isThrownBy(() -> KafkaMessages.from(new ConsumerRecord<>("orders", 1, 5, "ann", null)))
                .withMessageContaining("offset 5 of orders-1 has no value");
        assertThatExceptionOfType(UnreadableMessage.class)
                .isThrownBy(() -> KafkaMessages.from(new ConsumerRecord<>("orders", 1, 5, "ann", new byte[] {-1})))
                .withMessageContaining("UTF-8");
    }
}
