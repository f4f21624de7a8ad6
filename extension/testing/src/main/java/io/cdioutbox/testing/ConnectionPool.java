package io.cdioutbox.testing;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.agroal.narayana.NarayanaTransactionIntegration;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** A pool whose connections join the calling thread's transaction. */
final class ConnectionPool {

    private final AgroalDataSource pool;

    /** H2 drops a database in memory with its last connection, and the pool may replace all of its own. */
    private final @Nullable Connection keepsDatabase;

    ConnectionPool(
            Application.@Nullable Database given,
            @Nullable Class<? extends XADataSource> xaDriver,
            int size,
            Narayana transactions) {
        var database = Objects.requireNonNullElseGet(
                given, () -> new Application.Database("jdbc:h2:mem:" + UUID.randomUUID(), "sa", ""));
        var configuration = new AgroalDataSourceConfigurationSupplier();
        var connections = configuration
                .connectionPoolConfiguration()
                .maxSize(size)
                .acquisitionTimeout(Duration.ofSeconds(30))
                .exceptionSorter(ConnectionPool::isBroken)
                .transactionIntegration(
                        new NarayanaTransactionIntegration(transactions.manager(), transactions.registry()))
                .connectionFactoryConfiguration()
                .jdbcUrl(database.url())
                .principal(new NamePrincipal(database.user()))
                .credential(new SimplePassword(database.password()));
        if (xaDriver != null) {
            connections.connectionProviderClass(xaDriver);
        }
        try {
            keepsDatabase = given == null
                    ? DriverManager.getConnection(database.url(), database.user(), database.password())
                    : null;
            pool = AgroalDataSource.from(configuration);
        } catch (SQLException e) {
            throw new IllegalStateException("The connection pool cannot be made: " + e.getMessage(), e);
        }
    }

    DataSource dataSource() {
        return pool;
    }

    void close() {
        pool.close();
        try {
            if (keepsDatabase != null) {
                keepsDatabase.close();
            }
        } catch (SQLException e) {
            throw new IllegalStateException("The database cannot be closed: " + e.getMessage(), e);
        }
    }

    /** SQL's class of connection errors, and PostgreSQL's for a session that the server ended. */
    private static boolean isBroken(SQLException e) {
        var state = Objects.requireNonNullElse(e.getSQLState(), "");
        return state.startsWith("08") || state.startsWith("57P");
    }
}
