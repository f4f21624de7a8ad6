package io.cdioutbox.internal.relay;

import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.NONE;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.NO_FENCE;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.NO_RECEIPT;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.NO_RESERVATION;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.REORDERED_LANES;
import static io.cdioutbox.internal.relay.SimulatedDatabase.Sabotage.ROWS_KNOWN_BY_ID_ALONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.handler.Pacing;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongFunction;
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
        assertGuaranteesKept(seed -> new Simulation(seed, 1, NONE), Math.max(1, SCHEDULES / 5));
    }

    @Test
    void manyNodesKeepTheGuarantees() {
        assertGuaranteesKept(seed -> new Simulation(seed, 4, NONE), SCHEDULES);
    }

    @Test
    void severalStoresKeepTheGuarantees() {
        var crossed = new LongAdder();
        long schedules = Math.max(1, SCHEDULES / 25);

        assertGuaranteesKept(seed -> withStores(seed, NONE), schedules, kept -> crossed.add(kept.crossed()));

        assertThat(crossed.sum()).isGreaterThan(schedules);
    }

    @Test
    void cancelsAndReplacementsKeepTheGuarantees() {
        var late = new LongAdder();
        assertGuaranteesKept(
                seed -> new Simulation(seed, 4, NONE).withNames(),
                Math.max(1, SCHEDULES / 20),
                kept -> late.add(kept.finishedLate()));
        assertThat(late.sum()).isPositive();
    }

    @Test
    void aReplacedCallThatCommitsTooLateIsCaught() {
        Stream<String> broken = LongStream.range(0, 5000).boxed().flatMap(seed -> new Simulation(
                        seed, 4, SimulatedDatabase.Sabotage.NO_GENERATIONS)
                .withNames().run().broken.stream());
        assertThat(broken.anyMatch(what -> what.contains("after a later one or a cancel")))
                .isTrue();
    }

    @Test
    void ratesHoldBesideTheOtherGuarantees() {
        assertGuaranteesKept(seed -> withRates(new Simulation(seed, 4, NONE)), Math.max(1, SCHEDULES / 40));
        assertGuaranteesKept(seed -> withRates(withStores(seed, NONE)), Math.max(1, SCHEDULES / 500));
        assertGuaranteesKept(
                seed -> withRates(new Simulation(seed, 4, NONE).withNames()), Math.max(1, SCHEDULES / 100));
    }

    @Test
    void sharedTransactionsKeepTheGuarantees() {
        var shared = new LongAdder();
        long schedules = Math.max(1, SCHEDULES / 10);

        assertGuaranteesKept(
                seed -> sharing(new Simulation(seed, 1 + (int) (seed % 4), NONE)),
                schedules,
                kept -> shared.add(kept.shared));
        assertGuaranteesKept(seed -> sharing(withStores(seed, NONE)), Math.max(1, SCHEDULES / 200));
        assertGuaranteesKept(seed -> sharing(new Simulation(seed, 4, NONE).withNames()), Math.max(1, SCHEDULES / 100));

        assertThat(shared.sum()).isGreaterThan(schedules);
    }

    @Test
    void aDroppedReservationIsCaught() {
        Stream<String> broken = LongStream.range(0, 2000)
                .boxed()
                .flatMap(seed -> withRates(new Simulation(seed, 4, NO_RESERVATION)).run().broken.stream());

        assertThat(broken.anyMatch(what -> what.contains("exceeded its rate"))).isTrue();
    }

    @Test
    void aDroppedReceiptIsCaught() {
        Stream<String> broken =
                LongStream.range(0, 2000).boxed().flatMap(seed -> withStores(seed, NO_RECEIPT).run().broken.stream());

        assertThat(broken.anyMatch(what -> what.contains("written twice"))).isTrue();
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

    private static Simulation sharing(Simulation simulation) {
        simulation.eventsPerTransaction = 6;
        return simulation;
    }

    private static Simulation withRates(Simulation simulation) {
        simulation.pacing = queue -> new Pacing(Duration.ofMillis(queue.equals("fifo") ? 20 : 200), true);
        return simulation;
    }

    private static Simulation withStores(long seed, SimulatedDatabase.Sabotage sabotage) {
        return new Simulation(seed, 1 + (int) (seed % 3), sabotage).withStores(2);
    }

    private static void assertGuaranteesKept(LongFunction<Simulation> simulations, long schedules) {
        assertGuaranteesKept(simulations, schedules, kept -> {});
    }

    private static void assertGuaranteesKept(
            LongFunction<Simulation> simulations, long schedules, Consumer<Guarantees> then) {
        long delivered = LongStream.range(FROM, FROM + schedules)
                .parallel()
                .map(seed -> {
                    Guarantees guarantees = simulations.apply(seed).run();
                    assertThat(guarantees.broken).as("seed %d", seed).isEmpty();
                    then.accept(guarantees);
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
