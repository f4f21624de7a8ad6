package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The database servers. Each starts when it is first needed, and waits for the disk at every commit. */
final class DatabaseServers implements AutoCloseable {
    private final List<DatabaseServer> running = new ArrayList<>();
    private final Map<Load.Database, TestDatabase> databases = new EnumMap<>(Load.Database.class);

    TestDatabase databaseFor(Load load) {
        return databases.computeIfAbsent(load.onPostgres() ? Load.Database.POSTGRES : load.database(), this::start);
    }

    private TestDatabase start(Load.Database make) {
        DatabaseServer server =
                switch (make) {
                    case POSTGRES, DISTANT_POSTGRES -> Databases.durablePostgres();
                    case MARIADB -> Databases.mariadb();
                    case MYSQL -> Databases.mysql();
                };
        running.add(server);
        TestDatabase database = server.create();
        if (make != Load.Database.POSTGRES) {
            database.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 1");
        }
        return database;
    }

    @Override
    public void close() {
        running.forEach(DatabaseServer::close);
    }
}
