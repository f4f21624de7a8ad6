package io.cdioutbox.internal.jdbc.notify;

import io.cdioutbox.internal.jdbc.connection.DriverSession;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Receives the notifications of one connection. It uses reflection, since a server hides the driver's classes. */
record DriverNotifications(Object connection, Method notifications, Method text) {

    /** Empty for another driver than pgJDBC, and behind a pooler, which would hand the session to other clients. */
    static Optional<DriverNotifications> of(Connection pooled) throws SQLException {
        try (Statement statement = pooled.createStatement();
                ResultSet process = statement.executeQuery("SELECT pg_backend_pid()")) {
            process.next();
            ClassLoader driver = DriverSession.driverOf(pooled);
            Class<?> type = Class.forName("org.postgresql.PGConnection", false, driver);
            Object connection = pooled.unwrap(type);
            // A pooler reports a made-up process id to its client.
            if (!type.getMethod("getBackendPID").invoke(connection).equals(process.getInt(1))) {
                return Optional.empty();
            }
            Method notifications = type.getMethod("getNotifications", int.class);
            Method text = notifications.getReturnType().getComponentType().getMethod("getParameter");
            return Optional.of(new DriverNotifications(connection, notifications, text));
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }

    /** The texts that have arrived, or that arrive within the limit. */
    List<String> await(Duration limit) throws SQLException {
        try {
            var texts = new ArrayList<String>();
            if (notifications.invoke(connection, (int) limit.toMillis()) instanceof Object[] arrived) {
                for (Object notification : arrived) {
                    texts.add((String) text.invoke(notification));
                }
            }
            return texts;
        } catch (ReflectiveOperationException e) {
            throw new SQLException("Waiting for a notification failed", e);
        }
    }
}
