package io.cdioutbox.brokers;

import static io.cdioutbox.brokers.Jvm.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Published;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import io.cloudevents.CloudEvent;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaTest extends BrokerContract<Kafka> {
    KafkaTest() throws IOException {
        super(new Kafka(Jvm.freeAddress()));
    }

    interface Manual {
        @Published(to = "kafka:orders")
        public record OrderPlaced(@OrderingKey UUID orderId, BigDecimal total) {}
    }

    @Test
    void anAnnotationAndAnAddressPublishWhatCommits() {
        var order = new Manual.OrderPlaced(UUID.randomUUID(), BigDecimal.TEN);
        try (var node = OutboxNode.start(
                Application.of(Manual.OrderPlaced.class).setting("outbox.kafka.bootstrap.servers", broker.address()))) {
            assertThatThrownBy(() -> node.transaction(() -> {
                        node.fire(new Manual.OrderPlaced(UUID.randomUUID(), BigDecimal.ONE));
                        throw new IllegalStateException("rolled back");
                    }))
                    .hasMessage("rolled back");
            node.fire(order);
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(broker.records("orders")).isNotEmpty().allSatisfy(record -> assertThat(record.key())
                .isEqualTo(order.orderId().toString()));
    }

    @Test
    void aRecordThatIsTooLargeHoldsOnlyItsKeyAndIsReported() {
        var behind = new OrderPlaced(2, "ann", "pen");
        var other = new OrderPlaced(3, "bo", "ink");
        // The client lets it pass, so the broker refuses it after the next record could have been sent.
        try (var node = OutboxNode.start(broker.publishingTo("large")
                .setting("outbox.kafka.max.request.size", "5000000")
                .setting("outbox.max-payload-size", "5MiB"))) {
            node.fire(new OrderPlaced(1, "ann", "x".repeat(1_100_000)), behind, other);
            var waiting = node.outbox().waiting(Filter.all());
            eventually().untilAsserted(() -> {
                assertThat(waiting.count()).isEqualTo(2);
                assertThat(waiting.blockedLanes().list()).singleElement().satisfies(lane -> assertThat(
                                lane.head().lastFailure().trace())
                        .contains("too large", "max.message.bytes", "set the event aside"));
                assertThat(node.outbox().health().findings())
                        .anyMatch(finding -> finding.subject() == Health.Subject.BLOCKED_LANES && finding.count() == 1);
            });
            assertThat(Orders.in(broker.read("large"))).containsExactly(other);

            String id = waiting.blockedLanes().list().get(0).head().event().id();
            node.outbox().waiting(Filter.all().id(id)).setAside();
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(Orders.in(broker.read("large"))).containsExactlyInAnyOrder(other, behind);
    }

    @Published(to = "kafka:notes")
    record Note(String text) {}

    @Test
    void aRecordWithoutAKeyThatIsTooLargeBecomesADeadLetter() {
        try (var node = OutboxNode.start(
                broker.publishingTo("unused").beans(Note.class).setting("outbox.kafka.max.request.size", "2000"))) {
            node.fire(new Note("before"), new Note("x".repeat(3000)), new Note("after"));
            eventually().until(() -> waiting(node) == 0);

            assertThat(node.outbox().deadLetters(Filter.all()).list())
                    .singleElement()
                    .satisfies(
                            letter -> assertThat(letter.lastFailure().trace()).contains("too large", "replay it"));
        }

        assertThat(broker.read("notes").stream().map(CloudEvent::getId).distinct())
                .hasSize(2);
    }

    @Test
    void aTopicWhoseLimitIsBelowTheProducersBatchSizeGetsEveryRecordThatFits() throws Exception {
        try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", broker.address()))) {
            var topic = new NewTopic("narrow", 3, (short) 1).configs(Map.of("max.message.bytes", "5000"));
            admin.createTopics(List.of(topic)).all().get();
        }
        var orders = IntStream.range(0, 60)
                .mapToObj(number -> new OrderPlaced(number, "customer " + number, "x".repeat(1000)))
                .toList();
        try (var node = OutboxNode.start(RealBroker.publishing("kafka:narrow")
                .setting("outbox.kafka.bootstrap.servers", broker.address())
                .setting("outbox.kafka.acks", "ALL"))) {
            node.fire(orders.toArray());
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(Orders.in(broker.read("narrow"))).containsExactlyInAnyOrderElementsOf(orders);
    }

    /** Notes the options of its producer. */
    public static class NotingPartitioner extends FailingPartitioner {
        static volatile Map<String, ?> options = Map.of();

        @Override
        public void configure(Map<String, ?> given) {
            options = given;
        }
    }

    @ParameterizedTest
    @CsvSource({
        "acks,all,10000,15000",
        "linger.ms,6000,10000,21000",
        "request.timeout.ms,30000,30000,35000",
        "delivery.timeout.ms,120000,,120000"
    })
    void theTimeoutsAreShortUnlessTheyAreSet(String option, String value, String request, int delivery) {
        try (var node = OutboxNode.start(RealBroker.publishing("kafka:timeouts")
                .setting("outbox.worker.enabled", "false")
                .setting("outbox.kafka.bootstrap.servers", broker.address())
                .setting("outbox.kafka.max.block.ms", "0")
                .setting("outbox.kafka.partitioner.class", NotingPartitioner.class.getName())
                .setting("outbox.kafka." + option, value))) {
            node.fire(OrderPlaced.of(1));
            node.outbox().dispatch();
        }

        assertThat(NotingPartitioner.options.get("request.timeout.ms")).isEqualTo(request);
        assertThat(NotingPartitioner.options.get("delivery.timeout.ms")).isEqualTo(delivery);
    }

    /** Ends the thread of the first producer that gets an answer. */
    public static class FatalInterceptor implements ProducerInterceptor<String, String> {
        private static final AtomicBoolean STRUCK = new AtomicBoolean();

        @Override
        public void configure(Map<String, ?> options) {}

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            if (failure == null && !STRUCK.getAndSet(true)) {
                throw new NoClassDefFoundError("in the producer's thread");
            }
        }

        @Override
        public void close() {}
    }

    @Test
    void aProducerWhoseThreadHasDiedIsReplaced() {
        try (var node = OutboxNode.start(broker.publishingTo("died")
                .setting("outbox.kafka.interceptor.classes", FatalInterceptor.class.getName()))) {
            node.fire(OrderPlaced.of(1));
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(FatalInterceptor.STRUCK).isTrue();
        assertThat(Orders.in(broker.read("died"))).containsExactly(OrderPlaced.of(1));
    }

    /** Fails for good in as many producers as its own option says. */
    public static class FailingPartitioner implements Partitioner {
        private static final AtomicInteger PRODUCERS = new AtomicInteger();
        private boolean broken;

        @Override
        public void configure(Map<String, ?> options) {
            broken = PRODUCERS.incrementAndGet() <= Integer.parseInt((String) options.get("broken.producers"));
        }

        @Override
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            if (broken) {
                throw new KafkaException("This producer is in an error state");
            }
            return 2;
        }

        @Override
        public void close() {}
    }

    @Test
    void aProducerThatHasFailedForGoodIsReplaced(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("producer.properties"), "broken.producers=1");
        try (var node = OutboxNode.start(broker.publishingTo("replaced")
                .setting("outbox.kafka.partitioner.class", FailingPartitioner.class.getName())
                .setting("outbox.kafka.options-file", file.toString()))) {
            node.fire(OrderPlaced.of(1));
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(FailingPartitioner.PRODUCERS).hasValue(2);
        assertThat(broker.records("replaced")).isNotEmpty().allMatch(record -> record.partition() == 2);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("kafka-producer"));
    }
}
