package io.cdioutbox.internal.jdbc.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class BrokenConnectionsTest {

    /** A failed statement and its time limit each evict the connection. */
    @Test
    void givesAConnectionBackOnceThoughItIsEvictedTwice() throws SQLException {
        var configuration = new AgroalDataSourceConfigurationSupplier().metricsEnabled();
        configuration
                .connectionPoolConfiguration()
                .maxSize(1)
                .exceptionSorter(any -> true)
                .connectionFactoryConfiguration()
                .jdbcUrl("jdbc:h2:mem:");
        try (AgroalDataSource pool = AgroalDataSource.from(configuration)) {
            try (Connection connection = pool.getConnection()) {
                connection.unwrap(Connection.class).close();
                assertThatThrownBy(connection::createStatement).isInstanceOf(SQLException.class);

                BrokenConnections.evict(connection);
                BrokenConnections.evict(connection);
            }

            assertThat(pool.getMetrics().flushCount()).isEqualTo(1);
            assertThat(pool.getMetrics().activeCount()).isZero();
        }
    }
}
