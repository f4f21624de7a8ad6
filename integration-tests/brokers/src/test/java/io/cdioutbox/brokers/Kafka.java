package io.cdioutbox.brokers;

import static io.cdioutbox.brokers.Jvm.eventually;
import static java.lang.System.Logger.Level.ERROR;

import io.cdioutbox.Outbox;
import io.cdioutbox.kafka.KafkaMessages;
import io.cdioutbox.testing.Application;
import io.cloudevents.CloudEvent;
import io.cloudevents.kafka.CloudEventDeserializer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** One Kafka node in KRaft mode, both broker and controller. */
record Kafka(String address) implements RealBroker {
    private static final int PARTITIONS = 3;

    public static void main(String[] arguments) throws IOException {
        String file = arguments[0];
        StorageTool.execute(
                new String[] {"format", "--ignore-formatted", "--cluster-id", "shopShopShopShopShopSA", "--config", file
                },
                System.out);
        var server = new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(file), false), Time.SYSTEM);
        server.startup();
        Jvm.serve();
        server.shutdown();
        System.exit(0);
    }

    @Override
    public Jvm process(Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("server.properties"), """
                node.id=1
                process.roles=broker,controller
                listeners=PLAINTEXT://%s,CONTROLLER://%s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%2$s
                num.partitions=%d
                log.dirs=%s
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                group.initial.rebalance.delay.ms=0
                # After a kill, the node cannot register again until its former session has ended.
                broker.session.timeout.ms=3000
                broker.heartbeat.interval.ms=300
                """.formatted(
                        address, Jvm.freeAddress(), PARTITIONS, directory.resolve("data")));
        return new Jvm(Kafka.class, file.toString());
    }

    @Override
    public Application publishingTo(String topic) {
        return RealBroker.publishing("kafka:" + topic)
                .setting("outbox.kafka.bootstrap.servers", address)
                .setting("outbox.kafka.max.block.ms", "1500")
                .setting("outbox.kafka.request.timeout.ms", "1500")
                .setting("outbox.kafka.delivery.timeout.ms", "1500");
    }

    @Override
    public List<CloudEvent> read(String topic) {
        return records(topic).stream().map(ConsumerRecord::value).toList();
    }

    List<ConsumerRecord<String, CloudEvent>> records(String topic) {
        var records = new ArrayList<ConsumerRecord<String, CloudEvent>>();
        var partitions = IntStream.range(0, PARTITIONS)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
        Map<String, Object> options = Map.of(
                "bootstrap.servers",
                address,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10,
                "max.poll.records",
                100_000);
        try (var consumer = new KafkaConsumer<>(options, new StringDeserializer(), new CloudEventDeserializer())) {
            consumer.assign(partitions);
            var ends = consumer.endOffsets(partitions);
            eventually().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return partitions.stream().allMatch(partition -> consumer.position(partition) >= ends.get(partition));
            });
        }
        return records;
    }

    @Override
    public void consume(String topic, Outbox outbox) throws InterruptedException {
        // With an instance id, the group does not wait for the session of a consumer that was killed.
        consume(
                outbox,
                topic,
                new HashMap<>(
                        Map.of("bootstrap.servers", address, "group.id", "shipping", "group.instance.id", "one")));
    }

    void consume(Outbox outbox, String topic, Map<String, Object> options) throws InterruptedException {
        options.put("enable.auto.commit", false); // Otherwise close() commits records that were never received.
        options.put("auto.offset.reset", "earliest"); // Otherwise a new group skips what is in the topic.
        while (true) {
            try (var consumer =
                    new KafkaConsumer<>(options, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                consumer.subscribe(List.of(topic));
                while (true) {
                    for (var record : consumer.poll(Duration.ofSeconds(1))) {
                        outbox.receive(KafkaMessages.from(record), OrderPlaced.class);
                    }
                    consumer.commitSync();
                }
            } catch (InterruptException stopping) {
                return;
            } catch (RuntimeException e) {
                System.getLogger("orders").log(ERROR, "Cannot consume " + topic + ", and will try again", e);
                Thread.sleep(3_000);
            }
        }
    }
}
