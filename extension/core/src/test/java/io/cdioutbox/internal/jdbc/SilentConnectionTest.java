package io.cdioutbox.internal.jdbc;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SilentConnectionTest {

    @Test
    void everyWaitEndsOnPostgresAndMariaDb() {
        var postgres = Node.elsewhere(() -> verify(Databases.postgres(), "pg_sleep"));
        verify(Databases.mariadb(), "SLEEP");
        postgres.join();
    }

    @Test
    @Tag("services")
    void everyWaitEndsOnMySql() {
        verify(Databases.mysql(), "SLEEP");
    }

    private static boolean verify(DatabaseServer server, String sleep) {
        try (server) {
            new SilenceContract(server, server.create(), sleep).verify();
            return true;
        }
    }
}
