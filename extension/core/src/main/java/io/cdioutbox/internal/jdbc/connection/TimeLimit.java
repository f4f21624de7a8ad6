package io.cdioutbox.internal.jdbc.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** A limit on how long a borrowed connection waits for an answer. Closing it removes the limit. */
public interface TimeLimit extends AutoCloseable {
    TimeLimit NONE = () -> {};

    /** Sets the connection's network timeout, unless it has one of its own. */
    static TimeLimit on(Connection connection, Duration limit) {
        try {
            if (connection.getNetworkTimeout() != 0) {
                return NONE;
            }
            connection.setNetworkTimeout(Runnable::run, (int) Math.min(limit.toMillis(), Integer.MAX_VALUE));
        } catch (SQLException unsupported) {
            return NONE; // If the connection is broken instead, its statement will say so.
        }
        return () -> {
            try {
                connection.setNetworkTimeout(Runnable::run, 0);
            } catch (SQLException e) {
                // Not every pool resets the timeout, so the next user of the connection would inherit it.
                BrokenConnections.evict(connection);
            }
        };
    }

    @Override
    void close() throws SQLException;
}
