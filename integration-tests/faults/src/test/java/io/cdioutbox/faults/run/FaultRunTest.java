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
    void everyPromiseHoldsThroughFaultsOnPostgres() {
        assertPromisesHold(new ReplicatedPostgres());
    }

    @Test
    @Tag("services")
    void everyPromiseHoldsThroughFaultsOnMySql() {
        assertPromisesHold(Databases.mysql());
    }

    private static void assertPromisesHold(DatabaseServer server) {
        try (server) {
            Verdict verdict = new FaultRun(server, 1).run(EVENTS, FaultRun.DECK.size());
            assertThat(verdict.breaches()).isEmpty();
            assertThat(verdict.events()).isEqualTo(EVENTS);
        }
    }
}
