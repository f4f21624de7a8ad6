package io.cdioutbox.internal.jdbc.connection;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The driver's own object behind a pooled connection. Unlike the pool's handle, it can be closed from another thread
 * and during a commit. It is reached by reflection, since a server hides the driver's classes from applications.
 */
public record DriverSession(Driver driver, Object link) {

    /** Finds the driver's class loader. Pools wrap connections, statements and results, but not a result's metadata. */
    public static ClassLoader driverOf(Connection pooled) throws SQLException {
        try (ResultSet any = pooled.getMetaData().getTableTypes()) {
            return any.getMetaData().getClass().getClassLoader();
        }
    }

    /** The id of the session in the database. */
    long id() throws ReflectiveOperationException {
        Object id =
                switch (driver) {
                    case POSTGRESQL -> call(link, "getBackendPID");
                    case MYSQL -> call(link, "getThreadId");
                    case MARIADB -> call(call(link, "getContext"), "getThreadId");
                };
        return ((Number) id).longValue();
    }

    /** Closes the socket, so that the thread that waits on it gets an error. */
    void abort() throws ReflectiveOperationException, IOException {
        switch (driver) {
            case POSTGRESQL -> call(link, "abort");
            case MYSQL -> call(link, "forceClose");
            case MARIADB -> {
                // MariaDB's own abort would wait for the thread that is reading.
                Field socket = link.getClass().getDeclaredField("socket");
                socket.setAccessible(true);
                ((Socket) socket.get(link)).close();
            }
        }
    }

    private static Object call(Object target, String method) throws ReflectiveOperationException {
        return target.getClass().getMethod(method).invoke(target);
    }

    /** A driver's package, the type to unwrap, and the method of that type that returns its link to the server. */
    enum Driver {
        POSTGRESQL("org.postgresql.", "org.postgresql.core.BaseConnection", "getQueryExecutor"),
        MYSQL("com.mysql.", "com.mysql.cj.MysqlConnection", "getSession"),
        MARIADB("org.mariadb.", "org.mariadb.jdbc.Connection", "getClient");

        private final String root;
        private final String type;
        private final String link;

        Driver(String root, String type, String link) {
            this.root = root;
            this.type = type;
            this.link = link;
        }

        boolean owns(StackTraceElement frame) {
            return frame.getClassName().startsWith(root);
        }
    }

    /** Finds the session behind a pooled connection. */
    record Finder(Driver driver, Class<?> type, Method link) {

        /** Empty for an unknown driver, and for a pool that hides the driver's connection. */
        static Optional<Finder> of(Connection pooled) throws SQLException {
            ClassLoader loader = driverOf(pooled);
            for (Driver driver : Driver.values()) {
                try {
                    Class<?> type = Class.forName(driver.type, false, loader);
                    var finder = new Finder(driver, type, type.getMethod(driver.link));
                    if (pooled.isWrapperFor(type) && finder.find(pooled) != null) {
                        return Optional.of(finder);
                    }
                } catch (ReflectiveOperationException | SQLException notThisDriver) {
                    // Try the next driver.
                }
            }
            return Optional.empty();
        }

        @Nullable
        DriverSession find(Connection pooled) {
            try {
                return new DriverSession(driver, link.invoke(pooled.unwrap(type)));
            } catch (ReflectiveOperationException | SQLException | RuntimeException e) {
                return null;
            }
        }
    }
}
