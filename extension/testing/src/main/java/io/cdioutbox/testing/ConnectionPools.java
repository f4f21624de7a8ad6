package io.cdioutbox.testing;

import io.cdioutbox.StoreId;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;

/** Opens a node's pools, one for each store, and closes them together. */
final class ConnectionPools {

    private final Application application;
    private final Queue<ConnectionPool> pools = new ConcurrentLinkedQueue<>();

    ConnectionPools(Application application) {
        this.application = application;
    }

    /** An empty database is a new one on H2 in memory. */
    DataSource open(StoreId store, Optional<Application.Database> database) {
        var xaDriver = kindOf(database).equals(kindOf(application.database)) ? application.xaDriver : null;
        var pool = new ConnectionPool(database.orElse(null), xaDriver, application.poolSize, Narayana.INSTANCE);
        pools.add(pool);
        return application
                .wrappers
                .getOrDefault(store, UnaryOperator.identity())
                .apply(pool.dataSource());
    }

    private static String kindOf(Optional<Application.Database> database) {
        return database.map(given -> given.url().replaceFirst("jdbc:(\\w+).*", "$1"))
                .orElse("h2");
    }

    void close() {
        pools.forEach(ConnectionPool::close);
    }
}
