package io.cdioutbox.internal.jdbc.connection;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.store.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The database in which the workers look for events. A data source that routes by tenant may give a caller another
 * database, where a stored event would never be found. The driver knows a connection's URL, so only a new URL costs a
 * query for the database's identity. Any thread may call it.
 */
final class WorkerDatabase {
    private static final System.Logger LOG = System.getLogger(WorkerDatabase.class.getName());

    private final String identityQuery;
    private volatile Target target;

    WorkerDatabase(Dialect dialect, Connection connection) throws SQLException {
        identityQuery = dialect.databaseIdentity();
        target = targetOf(connection);
    }

    void require(Connection connection) throws SQLException {
        if (!isTargetOf(connection)) {
            throw SqlErrors.misconfigured("The outbox's data source gave this thread a connection to another database"
                    + " than it gives the outbox's workers, which would never find the event there. For a database for"
                    + " each tenant, provide a bean of type Tenants, and give each store a data source that does not"
                    + " route.");
        }
    }

    /**
     * Adopts the database of a worker's connection, and returns whether that is a change. After a failover or a
     * restart, a data source may lead every thread to a server with another identity.
     */
    boolean adopt(Connection connection) throws SQLException {
        Target known = target;
        Target found = targetOf(connection);
        boolean sameUrl = known.urls().containsAll(found.urls());
        if (known.identity() == null ? sameUrl : known.identity().equals(found.identity())) {
            return false;
        }
        target = found;
        if (!sameUrl) {
            LOG.log(WARNING, "The outbox's data source now leads its workers to another database server than before");
        }
        return true;
    }

    boolean isTargetOf(Connection connection) throws SQLException {
        Target known = target;
        String url = urlOf(connection);
        if (known.urls().contains(url)) {
            return true;
        }
        if (known.identity() == null || !known.identity().equals(identityOf(connection))) {
            return false;
        }
        known.urls().add(url);
        return true;
    }

    boolean resembles(WorkerDatabase other) {
        Target own = target;
        Target others = other.target;
        return (own.identity() != null && own.identity().equals(others.identity()))
                || !Collections.disjoint(own.urls(), others.urls());
    }

    private Target targetOf(Connection connection) throws SQLException {
        Set<String> urls = ConcurrentHashMap.newKeySet();
        urls.add(urlOf(connection));
        try {
            return new Target(identityOf(connection), urls);
        } catch (SQLException e) {
            if (SqlErrors.standardKind(e) == StoreException.Kind.UNREACHABLE) {
                throw e;
            }
            return new Target(null, urls);
        }
    }

    private static String urlOf(Connection connection) throws SQLException {
        return String.valueOf(connection.getMetaData().getURL());
    }

    private @Nullable String identityOf(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet identity = statement.executeQuery(identityQuery)) {
            return identity.next() ? identity.getString(1) : null;
        }
    }

    /** {@code identity} is null if the database does not reveal it. Never log the URLs: one may hold a password. */
    private record Target(@Nullable String identity, Set<String> urls) {}
}
