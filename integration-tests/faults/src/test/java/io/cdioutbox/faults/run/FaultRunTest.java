package io.cdioutbox.faults.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.ReplicatedPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FaultRunTest {
    private static final int EVENTS = 20_000;

    @Test
    void everyPromiseHoldsThroughFaultsOnPostgresWithBillingOnMariaDb() {
        assertPromisesHold(new ReplicatedPostgres(), Databases.mariadb());
    }

    @Test
    @Tag("services")
    void everyPromiseHoldsThroughFaultsOnMySqlWithBillingOnPostgres() {
        assertPromisesHold(Databases.mysql(), Databases.postgres());
    }

    private static void assertPromisesHold(DatabaseServer server, DatabaseServer billing) {
        try (server;
                billing) {
            Verdict verdict = new FaultRun(server, billing, 1).run(EVENTS, FaultRun.DECK.size());
            assertThat(verdict.breaches()).isEmpty();
            assertThat(verdict.events()).isEqualTo(EVENTS);
        }
    }
}
