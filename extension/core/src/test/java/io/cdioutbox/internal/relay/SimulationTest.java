package io.cdioutbox.internal.relay;

import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.NONE;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.NO_FENCE;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.REORDERED_LANES;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.ROWS_KNOWN_BY_ID_ALONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** {@code -Dsimulation.from} and {@code -Dsimulation.schedules} choose other seeds, or one to look into. */
class SimulationTest {
    private static final Logger RELAY_LOG = Logger.getLogger(Relay.class.getPackageName());
    private static final long FROM = Long.getLong("simulation.from", 0);
    private static final long SCHEDULES = Long.getLong("simulation.schedules", 10_000);

    @BeforeAll
    static void silence() {
        RELAY_LOG.setLevel(Level.OFF);
    }

    @AfterAll
    static void speak() {
        RELAY_LOG.setLevel(null);
    }

    @Test
    void oneNodeKeepsTheGuarantees() {
        assertGuaranteesKept(1, Math.max(1, SCHEDULES / 5));
    }

    @Test
    void manyNodesKeepTheGuarantees() {
        assertGuaranteesKept(4, SCHEDULES);
    }

    @Test
    void aRemovedFenceIsCaught() {
        assertThat(brokenBy(NO_FENCE).anyMatch(broken -> broken.contains("written twice")))
                .isTrue();
    }

    @Test
    void aReorderedLaneIsCaught() {
        assertThat(brokenBy(REORDERED_LANES).anyMatch(broken -> broken.contains("overtook")))
                .isTrue();
    }

    @Test
    void aRowThatIsTakenForAnotherWithItsIdIsCaught() {
        assertThat(brokenBy(ROWS_KNOWN_BY_ID_ALONE).anyMatch(broken -> broken.contains("never delivered")))
                .isTrue();
    }

    private static void assertGuaranteesKept(int maxNodes, long schedules) {
        long delivered = LongStream.range(FROM, FROM + schedules)
                .parallel()
                .map(seed -> {
                    Guarantees guarantees = new Simulation(seed, maxNodes, NONE).run();
                    assertThat(guarantees.broken).as("seed %d", seed).isEmpty();
                    return guarantees.delivered();
                })
                .sum();
        assertThat(delivered).isGreaterThan(schedules);
    }

    private static Stream<String> brokenBy(SimulatedDatabase.Sabotage sabotage) {
        return LongStream.range(0, 2000).boxed().flatMap(seed -> new Simulation(seed, 4, sabotage)
                .run().broken.stream());
    }
}
