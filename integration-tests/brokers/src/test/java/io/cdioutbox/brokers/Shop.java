package io.cdioutbox.brokers;

import io.cdioutbox.testing.OutboxNode;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** The sending application. It places orders steadily, until its table {@code closed} has a row. */
final class Shop {
    static final String[] TABLES = {"create table orders (number bigint primary key)", "create table closed (at date)"};

    private Shop() {}

    /** Takes the broker's kind and address, and the database's URL, user and password. */
    @SuppressWarnings("FutureReturnValueIgnored") // If it fails, the test waits in vain for more orders.
    public static void main(String[] arguments) throws Exception {
        var node = OutboxNode.start(RealBroker.of(arguments[0], arguments[1])
                .publishingTo("purchases")
                .setting("outbox.lease-duration", "2s")
                .database(arguments[2], arguments[3], arguments[4]));
        Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(() -> node.transaction(() -> place(node)), 0, 100, TimeUnit.MILLISECONDS);
        Jvm.serve();
        System.exit(0);
    }

    private static void place(OutboxNode node) throws SQLException {
        try (var connection = node.bean(DataSource.class).getConnection();
                var statement = connection.createStatement();
                var numbers = statement.executeQuery("""
                        insert into orders select (select count(*) from orders) + step from generate_series(0, 3) step
                        where not exists (select from closed) order by step returning number""")) {
            while (numbers.next()) {
                node.fire(OrderPlaced.of(numbers.getLong(1)));
            }
        }
    }
}
