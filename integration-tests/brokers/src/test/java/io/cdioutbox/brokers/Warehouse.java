package io.cdioutbox.brokers;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.Durable;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** The receiving application. It writes a shipment for each order, and no constraint would stop a second one. */
@ApplicationScoped
class Warehouse {
    static final String TABLE = "create table shipments (position bigserial, number bigint)";

    @Inject
    DataSource database;

    @Durable
    void ship(@Observes OrderPlaced order) throws SQLException {
        try (var connection = database.getConnection();
                var insert = connection.prepareStatement("insert into shipments (number) values (?)")) {
            insert.setLong(1, order.number());
            insert.executeUpdate();
        }
    }

    /** Takes the broker's kind and address, and the database's URL, user and password. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task catches its failures.
    public static void main(String[] arguments) throws Exception {
        var broker = RealBroker.of(arguments[0], arguments[1]);
        var node = OutboxNode.start(Application.of(Warehouse.class)
                .setting("outbox.lease-duration", "2s")
                .database(arguments[2], arguments[3], arguments[4]));
        Runnable consume = () -> {
            try {
                broker.consume("purchases", node.outbox());
            } catch (Exception e) {
                System.getLogger(Warehouse.class.getName()).log(WARNING, "The consumer starts again after " + e);
            }
        };
        Executors.newSingleThreadScheduledExecutor().scheduleWithFixedDelay(consume, 0, 200, TimeUnit.MILLISECONDS);
        Jvm.serve();
        System.exit(0);
    }
}
