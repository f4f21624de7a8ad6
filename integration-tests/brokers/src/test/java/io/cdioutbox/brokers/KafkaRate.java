package io.cdioutbox.brokers;

import static io.cdioutbox.brokers.Jvm.eventually;

import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/**
 * Times the Kafka jar on default settings, and bare loops, as they drain equal backlogs from a PostgreSQL that waits for
 * the disk. They take turns, and the first rounds only warm up.
 */
final class KafkaRate {
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 3;
    private static final String JAR = "cdi-outbox-kafka";

    private KafkaRate() {}

    /** Stores the orders, and returns the nanoseconds that it then takes to send and delete them. */
    interface Contender {
        long drain(List<OrderPlaced> orders) throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        int events = Integer.parseInt(arguments[0]);
        int keys = Integer.parseInt(arguments[1]);
        var random = new Random(7);
        var orders = IntStream.range(0, events)
                .mapToObj(number -> new OrderPlaced(number, "customer " + random.nextInt(keys), "book"))
                .toList();
        var kafka = new Kafka(Jvm.freeAddress());
        Path directory = Files.createTempDirectory("outbox-kafka-");
        try (Jvm process = kafka.process(directory).start();
                Databases postgres = Databases.durablePostgres()) {
            process.awaitUp();
            System.out.printf("%,d events over %,d keys, in events a second:%n", events, keys);
            compare(kafka, postgres.create(), orders);
        } finally {
            FileUtils.deleteDirectory(directory.toFile());
        }
    }

    private static void compare(Kafka kafka, TestDatabase database, List<OrderPlaced> orders) throws Exception {
        try (var bare = new BareLoop(kafka, database);
                var node = OutboxNode.start(Application.of(Progress.class)
                        .setting("outbox.publish.destinations", OrderPlaced.class.getName() + "=kafka:jar")
                        .setting("outbox.kafka.bootstrap.servers", kafka.address())
                        .database(database.url(), database.user(), database.password()))) {
            var contenders = new LinkedHashMap<String, Contender>();
            contenders.put(JAR, backlog -> drain(node, database, backlog));
            contenders.put("1 bare loop, pages of 100", backlog -> bare.drain(backlog, 1, 100));
            contenders.put("8 bare loops, pages of 100", backlog -> bare.drain(backlog, 8, 100));
            var rates = new LinkedHashMap<String, List<Long>>();
            for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                for (var contender : contenders.entrySet()) {
                    long rate = orders.size()
                            * 1_000_000_000L
                            / contender.getValue().drain(orders);
                    if (round >= 0) {
                        rates.computeIfAbsent(contender.getKey(), unused -> new ArrayList<>())
                                .add(rate);
                    }
                }
                if (round == -WARM_UP_ROUNDS) {
                    for (String topic : List.of("jar", "bare-1", "bare-8")) {
                        Orders.assertOnceAndInOrder(Orders.in(kafka.read(topic)), orders);
                    }
                }
            }
            rates.forEach((name, own) -> System.out.printf(
                    "%-28s median %,7d of %s; the jar has %d%% of that%n",
                    name, median(own), own, 100 * median(rates.get(JAR)) / median(own)));
        }
    }

    private static long drain(OutboxNode node, TestDatabase database, List<OrderPlaced> orders) {
        var delivered = node.bean(Progress.class).delivered;
        long target = delivered.get() + orders.size();
        node.outbox().pause("kafka.jar");
        node.fire(orders.toArray());
        database.execute("vacuum analyze outbox_delivery");
        long start = System.nanoTime();
        node.outbox().resume("kafka.jar");
        eventually().pollInterval(Duration.ofMillis(5)).until(() -> delivered.get() >= target);
        return System.nanoTime() - start;
    }

    private static long median(List<Long> rates) {
        return rates.stream().sorted().toList().get(rates.size() / 2);
    }
}
