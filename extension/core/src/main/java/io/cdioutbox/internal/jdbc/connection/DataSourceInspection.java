package io.cdioutbox.internal.jdbc.connection;

import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.dialect.Dialects;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SupportedCharacters;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.store.StoreException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.function.Function;
import javax.sql.DataSource;

/**
 * What the first connection shows about a data source.
 *
 * @param jdbc runs statements in the database's dialect, before its tables have been checked
 * @param description the database's product and version
 */
public record DataSourceInspection(Jdbc jdbc, String description) {

    /** Throws if the connection's settings would break a guarantee. {@code dialects} picks one by product name. */
    @SuppressWarnings("try") // The limit is only there to be closed.
    public static DataSourceInspection of(
            DataSource source, Watchdog transactions, TablePrefix prefix, Function<String, Dialect> dialects) {
        try (Connection connection = Connections.open(source, transactions);
                TimeLimit unused = TimeLimit.on(connection, transactions.networkTimeout())) {
            int isolation = connection.getTransactionIsolation();
            if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED) {
                throw SqlErrors.misconfigured("The outbox's data source reads uncommitted rows, so events of a"
                        + " transaction that rolls back would be delivered. Set its isolation to READ COMMITTED.");
            }
            if (!connection.getAutoCommit()) {
                throw SqlErrors.misconfigured(
                        "The outbox's data source hands out connections that do not commit outside"
                                + " a transaction. Make it a JTA data source with autocommit on, or name one in"
                                + " outbox.datasource.");
            }
            DatabaseMetaData metaData = connection.getMetaData();
            String product = metaData.getDatabaseProductName();
            Dialect dialect = dialects.apply(product);
            dialect.verifyIsolation(isolation);
            DriverSession.Finder.of(connection).ifPresent(transactions::findSessionsWith);
            var workerDatabase = new WorkerDatabase(dialect, connection);
            var connections = new Connections(source, transactions, workerDatabase, dialect.lockWait(connection));
            var jdbc =
                    new Jdbc(transactions, new Jdbc.Setup(connections, dialect, prefix, SupportedCharacters.UNICODE));
            String version = metaData.getDatabaseProductVersion().replaceFirst("(?s)^\\D*([\\d.]+).*", "$1");
            String caveat = Dialects.isTested(dialect) ? "" : " (its dialect has not been run against a real server)";
            return new DataSourceInspection(jdbc, product + " " + version + caveat);
        } catch (SQLException e) {
            throw new StoreException(
                    StoreException.Kind.UNREACHABLE, "The outbox's database did not answer: " + e.getMessage(), e);
        }
    }
}
