package io.cdioutbox.brokers;

import static io.cdioutbox.brokers.Jvm.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Filter;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.OutboxNode;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What holds for each broker. The tests share its process, and leave it running. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BrokerContract<B extends RealBroker> {
    final B broker;
    private Jvm process;

    BrokerContract(B broker) {
        this.broker = broker;
    }

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        process = broker.process(directory).start();
        process.awaitUp();
    }

    @AfterAll
    void kill() {
        process.kill();
    }

    @Test
    void theCloudEventsSdkReadsEveryAttribute() throws Exception {
        var order = new OrderPlaced(7, "Zoë\r\nce_type: 😀", "\"ink\" € 😀");
        var time = Instant.parse("2026-03-01T12:00:00.123Z");
        var telemetry = OpenTelemetrySdk.builder().build();
        Span span = telemetry.getTracer("test").spanBuilder("place").startSpan();
        try (var node = OutboxNode.start(broker.publishingTo("attributes")
                .setting("outbox.publish.source", "/shop")
                .bean(OpenTelemetry.class, telemetry))) {
            String id = node.inTransaction(() -> {
                try (var unused = span.makeCurrent()) {
                    node.outbox().event(order).occurredAt(time).fire();
                }
                return node.outbox().waiting(Filter.all()).list().get(0).event().id();
            });
            eventually().until(() -> waiting(node) == 0);

            var events = broker.read("attributes");
            assertThat(Orders.in(events)).containsExactly(order);
            assertThat(events).allSatisfy(event -> {
                assertThat(event.getId()).isEqualTo(id);
                assertThat(event.getSource()).isEqualTo(URI.create("/shop"));
                assertThat(event.getType()).isEqualTo("com.shop.order-placed");
                assertThat(event.getTime().toInstant()).isEqualTo(time);
                assertThat(event.getDataContentType()).isEqualTo("application/json");
                assertThat(event.getExtension("dataversion")).isEqualTo("1");
                assertThat(event.getExtension("partitionkey")).isEqualTo(order.customer());
                assertThat((String) event.getExtension("traceparent"))
                        .contains(span.getSpanContext().getTraceId());
            });
        }
    }

    @Test
    void aBrokerThatRestartsInMidStreamGetsEveryOrderInItsKeysOrder() throws Exception {
        var fired = new AtomicLong();
        try (var node = OutboxNode.start(
                broker.publishingTo("restart").beans(Progress.class).setting("outbox.batch-size", "10"))) {
            var failures = node.bean(Progress.class).failures;
            // However fast the orders drain, there are more to send for as long as the broker is stopping.
            Runnable refill = () -> node.fire(Orders.between(fired.get(), fired.addAndGet(200 - waiting(node)))
                    .toArray());

            refill.run();
            eventually().until(() -> waiting(node) < 200);
            process.stopDuring(refill);
            try {
                failures.clear();
                refill.run();
                eventually().until(() -> !failures.isEmpty());
                assertThat(waiting(node)).isPositive();
            } finally {
                process.start();
            }
            node.fire(Orders.between(fired.get(), fired.addAndGet(100)).toArray());
            eventually().until(() -> waiting(node) == 0);
        }

        Orders.assertOnceAndInOrder(Orders.in(broker.read("restart")), Orders.between(0, fired.get()));
    }

    @Test
    void twoApplicationsWriteEachOrderOnceAndInOrderWhileAllThreeAreKilled() throws Exception {
        try (Databases postgres = Databases.postgres()) {
            TestDatabase orders = postgres.create();
            TestDatabase shipments = postgres.create();
            orders.execute(Shop.TABLES);
            shipments.execute(Warehouse.TABLE);
            try (Jvm shop = application(Shop.class, orders).start();
                    Jvm warehouse = application(Warehouse.class, shipments).start()) {
                shop.awaitUp();
                awaitNewOrderShipped(orders, shipments);
                killBetweenSendAndAcknowledgement(shop, orders);
                shop.start();
                awaitNewOrderShipped(orders, shipments);
                warehouse.kill();
                warehouse.start();
                awaitNewOrderShipped(orders, shipments);
                process.kill();
                process.start();
                awaitNewOrderShipped(orders, shipments);

                orders.execute("begin; lock table orders; insert into closed values (now()); commit");
                long placed = count(orders, "orders");
                eventually().until(() -> count(shipments, "(select distinct number from shipments) s") == placed);

                List<OrderPlaced> shipped = shipments.column("select number from shipments order by position").stream()
                        .map(number -> OrderPlaced.of(Long.parseLong(number)))
                        .toList();
                Orders.assertOnceAndInOrder(shipped, Orders.between(0, placed));
            }
        }
    }

    private Jvm application(Class<?> main, TestDatabase database) {
        return new Jvm(
                main,
                broker.getClass().getName(),
                broker.address(),
                database.url(),
                database.user(),
                database.password());
    }

    /** Waits for an order that is not yet placed, and so passes through all three processes as they are now. */
    private static void awaitNewOrderShipped(TestDatabase orders, TestDatabase shipments) {
        long placed = count(orders, "orders");
        eventually()
                .pollInterval(Duration.ofMillis(200))
                .until(() -> count(shipments, "shipments where number > " + (placed + 20)) > 0);
    }

    /** So that the broker surely gets some messages twice. A trigger holds the delete until the shop is dead. */
    private static void killBetweenSendAndAcknowledgement(Jvm shop, TestDatabase database) throws SQLException {
        String held = "pg_locks where locktype = 'advisory' and objid = 15 and not granted";
        database.execute(
                "create function hold() returns trigger language plpgsql as"
                        + " 'begin perform pg_advisory_xact_lock_shared(15); return old; end'",
                "create trigger hold before delete on outbox_delivery for each row execute function hold()");
        try (var connection = database.connect();
                var statement = connection.createStatement()) {
            statement.execute("select pg_advisory_lock(15)");
            eventually().until(() -> count(database, held) > 0);
            shop.kill();
            statement.execute("select pg_terminate_backend(pid) from " + held);
            eventually().until(() -> count(database, held) == 0);
        }
    }

    private static long count(TestDatabase database, String rows) {
        return Long.parseLong(database.column("select count(*) from " + rows).get(0));
    }

    static long waiting(OutboxNode node) {
        return node.outbox().statistics().waiting();
    }
}
