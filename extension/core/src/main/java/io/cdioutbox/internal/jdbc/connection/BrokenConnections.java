package io.cdioutbox.internal.jdbc.connection;

import static java.lang.System.Logger.Level.DEBUG;

import java.io.IOException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;

/** Removes a broken connection from its pool. A pool that does not validate would hand it out again and again. */
final class BrokenConnections {
    private static final System.Logger LOG = System.getLogger(BrokenConnections.class.getName());
    private static final String WILDFLY_HANDLE = "org.jboss.jca.adapters.jdbc.WrappedConnection";
    private static final String AGROAL_HANDLE = "io.agroal.pool.wrapper.ConnectionWrapper";

    private BrokenConnections() {}

    static void evict(Connection pooled) {
        try {
            for (Class<?> type = pooled.getClass(); type != null; type = type.getSuperclass()) {
                if (type.getName().equals(WILDFLY_HANDLE)) {
                    // WildFly's pool ignores an abort, but treats any exception other than an SQLException as fatal.
                    Method report = type.getDeclaredMethod("checkException", Throwable.class);
                    report.setAccessible(true);
                    report.invoke(pooled, new IOException("The connection to the database is broken"));
                    return;
                }
            }
            if (pooled.getClass().getName().equals(AGROAL_HANDLE) && pooled.isClosed()) {
                // Agroal 3.2.1 takes a connection back at each abort, even of a closed handle. It then miscounts, and
                // grows past its maximum. Other pools may need the abort when only the driver's connection is closed.
                return;
            }
            pooled.abort(Runnable::run);
        } catch (ReflectiveOperationException | SQLException | RuntimeException e) {
            LOG.log(DEBUG, "The pool did not confirm that it has dropped a broken connection", e);
        }
    }
}
