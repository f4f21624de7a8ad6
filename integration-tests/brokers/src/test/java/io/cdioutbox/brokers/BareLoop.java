package io.cdioutbox.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.databases.TestDatabase;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The least that an outbox must do: read a page, send it and delete it. It writes the same headers as the Kafka jar, and
 * also has one record of a key in flight at a time. Several loops divide the keys among them.
 */
final class BareLoop implements AutoCloseable {
    private final TestDatabase database;
    private final Producer<String, String> producer;

    private record Row(long id, String deliveryId, long firedAt, String key, String payload) {}

    BareLoop(Kafka kafka, TestDatabase database) {
        this.database = database;
        database.execute("create table bare (loop int, id bigint, delivery_id text, fired_at bigint, key text,"
                + " payload text, primary key (loop, id))");
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.address(), "acks", "all", "linger.ms", 0),
                new StringSerializer(),
                new StringSerializer());
    }

    /** Stores the orders, and returns the nanoseconds that it then takes to drain them. */
    long drain(List<OrderPlaced> orders, int loops, int pageSize) throws Exception {
        store(orders, loops);
        var threads = Executors.newFixedThreadPool(loops);
        try {
            long start = System.nanoTime();
            for (Future<Void> loop : threads.invokeAll(IntStream.range(0, loops)
                    .<Callable<Void>>mapToObj(number -> () -> run(number, pageSize, "bare-" + loops))
                    .toList())) {
                loop.get();
            }
            return System.nanoTime() - start;
        } finally {
            threads.shutdown();
        }
    }

    private void store(List<OrderPlaced> orders, int loops) throws SQLException {
        try (var connection = database.connect();
                var insert = connection.prepareStatement("""
                        insert into bare
                        select abs(hashtext(customer) % ?), id, gen_random_uuid(), ?, customer,
                               format('{"number":%s,"customer":"%s","product":"book"}', id - 1, customer)
                        from unnest(?) with ordinality as orders (customer, id)""")) {
            insert.setInt(1, loops);
            insert.setLong(2, System.currentTimeMillis());
            insert.setObject(3, orders.stream().map(OrderPlaced::customer).toArray(String[]::new));
            insert.executeUpdate();
        }
        database.execute("vacuum analyze bare");
    }

    private Void run(int loop, int pageSize, String topic) throws Exception {
        String mine = " from bare where loop = " + loop;
        try (var connection = database.connect();
                var read = connection.prepareStatement(
                        "select id, delivery_id, fired_at, key, payload" + mine + " order by id limit " + pageSize);
                var delete = connection.prepareStatement("delete" + mine + " and id = any(?)")) {
            while (true) {
                var page = new ArrayList<Row>();
                try (var rows = read.executeQuery()) {
                    while (rows.next()) {
                        page.add(new Row(
                                rows.getLong(1),
                                rows.getString(2),
                                rows.getLong(3),
                                rows.getString(4),
                                rows.getString(5)));
                    }
                }
                if (page.isEmpty()) {
                    return null;
                }
                send(topic, page);
                delete.setObject(1, page.stream().mapToLong(Row::id).toArray());
                delete.executeUpdate();
            }
        }
    }

    private void send(String topic, List<Row> page) throws Exception {
        for (List<Row> unsent = page; !unsent.isEmpty(); ) {
            var inFlight = new HashMap<String, Future<?>>();
            var later = new ArrayList<Row>();
            for (Row row : unsent) {
                if (inFlight.containsKey(row.key())) {
                    later.add(row);
                } else {
                    inFlight.put(row.key(), producer.send(recordOf(topic, row)));
                }
            }
            for (Future<?> confirmation : inFlight.values()) {
                confirmation.get();
            }
            unsent = later;
        }
    }

    private static ProducerRecord<String, String> recordOf(String topic, Row row) {
        var record = new ProducerRecord<>(topic, row.key(), row.payload());
        record.headers()
                .add("ce_specversion", "1.0".getBytes(UTF_8))
                .add("ce_id", row.deliveryId().getBytes(UTF_8))
                .add("ce_source", "/outbox".getBytes(UTF_8))
                .add("ce_type", "com.shop.order-placed".getBytes(UTF_8))
                .add("ce_time", Instant.ofEpochMilli(row.firedAt()).toString().getBytes(UTF_8))
                .add("ce_dataversion", "1".getBytes(UTF_8))
                .add("ce_partitionkey", row.key().getBytes(UTF_8))
                .add("content-type", "application/json".getBytes(UTF_8));
        return record;
    }

    @Override
    public void close() {
        producer.close();
    }
}
