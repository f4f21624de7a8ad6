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
 * A connection as its driver knows it. Unlike the pool's handle, it can be closed from another thread and during a
 * commit. Only reflection reaches it, since a server keeps the driver to itself.
 */
public record DriverSession(Driver driver, Object link) {

    /** Pools wrap connections, statements and results, but not a result's metadata. */
    public static ClassLoader driverOf(Connection pooled) throws SQLException {
        try (ResultSet any = pooled.getMetaData().getTableTypes()) {
            return any.getMetaData().getClass().getClassLoader();
        }
    }

    /** The number by which the database knows the session. */
    public long id() throws ReflectiveOperationException {
        Object id =
                switch (driver) {
                    case POSTGRESQL -> call(link, "getBackendPID");
                    case MYSQL -> call(link, "getThreadId");
                    case MARIADB -> call(call(link, "getContext"), "getThreadId");
                };
        return ((Number) id).longValue();
    }

    /** Closes the socket, so that the thread that waits on it gets an error. */
    public void abort() throws ReflectiveOperationException, IOException {
        switch (driver) {
            case POSTGRESQL -> call(link, "abort");
            case MYSQL -> call(link, "forceClose");
            case MARIADB -> {
                // Its own abort waits for the thread that is reading.
                Field socket = link.getClass().getDeclaredField("socket");
                socket.setAccessible(true);
                ((Socket) socket.get(link)).close();
            }
        }
    }

    private static Object call(Object target, String method) throws ReflectiveOperationException {
        return target.getClass().getMethod(method).invoke(target);
    }

    /** Each has a package, a type to unwrap, and a method of that which gives the link to the server. */
    public enum Driver {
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

    /** The way from a pool's connection to its session. */
    public record Finder(Driver driver, Class<?> type, Method link) {

        /** Empty for an unknown driver, and for a pool that hides the driver's connection. */
        public static Optional<Finder> of(Connection pooled) throws SQLException {
            ClassLoader loader = driverOf(pooled);
            for (Driver driver : Driver.values()) {
                try {
                    Class<?> type = Class.forName(driver.type, false, loader);
                    var finder = new Finder(driver, type, type.getMethod(driver.link));
                    if (pooled.isWrapperFor(type) && finder.find(pooled) != null) {
                        return Optional.of(finder);
                    }
                } catch (ReflectiveOperationException | SQLException anotherDriver) {
                    // The next one may fit.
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
