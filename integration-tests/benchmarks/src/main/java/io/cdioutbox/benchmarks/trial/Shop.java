package io.cdioutbox.benchmarks.trial;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** The application's own tables: a row for each business transaction, and one for each handler's write. */
final class Shop {
    static final List<String> TABLES = List.of("orders", "shipments");

    /** Takes the name, and the type of a generated id. */
    static final String CREATE = "CREATE TABLE %s (id %s PRIMARY KEY, number int NOT NULL, customer int NOT NULL)";

    private Shop() {}

    static void place(Connection connection, Order order) throws SQLException {
        insert(connection, "INSERT INTO orders (number, customer) VALUES (?, ?)", List.of(order));
    }

    static void ship(Connection connection, List<Order> orders) throws SQLException {
        insert(connection, "INSERT INTO shipments (number, customer) VALUES (?, ?)", orders);
    }

    private static void insert(Connection connection, String sql, List<Order> orders) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(sql)) {
            for (Order order : orders) {
                insert.setInt(1, order.number());
                insert.setInt(2, order.customer());
                if (orders.size() == 1) {
                    insert.executeUpdate();
                    return;
                }
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }
}
