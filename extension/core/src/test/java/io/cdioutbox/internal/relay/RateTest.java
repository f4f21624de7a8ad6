package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.Pacing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Scripted schedules in which a rate must be reached. {@link Guarantees} checks that it is never exceeded. */
class RateTest {
    private static final int HOUR = 3600;

    private final Simulation world = new Simulation(1, 1, SimulatedDatabase.Sabotage.NONE);
    private final List<SimulatedNode> callers = new ArrayList<>();

    RateTest() {
        world.troubled = false;
        world.scripted = true;
        world.concurrency = 4;
        world.lease = Duration.ofSeconds(10);
        world.handlerTimeout = Duration.ofMinutes(5);
    }

    @AfterEach
    void noGuaranteeWasBroken() {
        assertThat(world.guarantees.broken).isEmpty();
    }

    @Test
    void oneKeyGetsTheWholeRateOnThreeNodes() {
        SimulatedNode node = join("10/s");
        join("10/s");
        join("10/s");
        world.commit(node, "keyed", times(200, "one key"));
        pass(2, 50);
        callers.clear();

        pass(10, 50);

        assertThat(callers).hasSize(100);
    }

    @Test
    void allStoresAndTenantsShareTheRateAndTakeTurns() {
        world.withStores(2);
        SimulatedNode node = join("10/s");
        join("10/s");
        var events = new ArrayList<List<Guarantees.Event>>();
        for (StoreId store : world.databases.keySet()) {
            events.add(world.commit(node, store, "keyed", times(60, "k")));
        }
        pass(8, 50);
        callers.clear();

        pass(10, 50);

        assertThat(callers).hasSize(100);
        assertThat(events).allSatisfy(ofStore -> assertThat(ofStore)
                .filteredOn(event -> event.acknowledged)
                .hasSizeGreaterThanOrEqualTo(25));
    }

    @Test
    void aCrossingIsNoCall() {
        world.withStores(0);
        SimulatedNode node = join("1/h");
        world.commit(node, "invoice", times(5, "k"));

        pass(3, 250);

        assertThat(world.database.rows).isEmpty();
        assertThat(callers).hasSize(1);
    }

    @Test
    void aSlowRateOutlivesALeaveAndACrashAndLosesNoTurn() {
        SimulatedNode first = join("1/h");
        world.commit(first, "unordered", times(4, "k"));
        pass(HOUR / 2, 2000);
        first.relay.beginToStop();
        SimulatedNode second = join("1/h");
        pass(HOUR / 2 + 10, 2000);
        assertThat(callers).containsExactly(first, second);

        second.crash();
        SimulatedNode third = join("1/h");
        pass(HOUR + 10, 2000);

        assertThat(callers).containsExactly(first, second, third);
    }

    @Test
    void aNodeThatLeavesBetweenItsReservationAndItsCallGivesTheTurnBack() {
        SimulatedNode first = join("1/h");
        first.beforeStatement = name -> {
            if (name.equals("replaceReservation")) {
                first.relay.beginToStop();
            }
        };
        world.commit(first, "unordered", "k");
        pass(2, 250);
        SimulatedNode second = join("1/h");
        pass(2, 250);

        assertThat(world.database.reservations).isNotEmpty();
        assertThat(callers).containsExactly(second);
    }

    @Test
    void aFasterRateAppliesAtOnce() {
        SimulatedNode slow = join("1/h");
        world.commit(slow, "unordered", times(3, "k"));
        pass(2, 250);
        slow.crash();
        join("10/s");

        pass(15, 250);

        assertThat(callers).hasSize(3);
    }

    @Test
    void rowsThatWaitAreNoStallAndAreNotReadAgain() {
        SimulatedNode node = join("1/h");
        world.commit(node, "keyed", "a", "b", "c");
        pass(5, 250);
        var statements = new ArrayList<String>();
        node.beforeStatement = statements::add;

        pass(120, 250);

        assertThat(node.store.status().stalls()).isEmpty();
        assertThat(node.running()).isZero();
        assertThat(statements).containsOnly("summary", "renew", "leases");
    }

    @Test
    void aRowThatWasSetAsideWhileItWaitedIsNotCalledAndUsesNoTurn() {
        SimulatedNode node = join("1/m");
        List<Guarantees.Event> events = world.commit(node, "fifo", times(3, "k"));
        pass(5, 250);
        world.database.setAside(world.database.rows.firstKey());

        pass(60, 250);

        assertThat(events).extracting(event -> event.calls).containsExactly(1, 0, 1);
    }

    @Test
    void aBusyKeyStarvesNoOther() {
        SimulatedNode node = join("1/m");
        List<Guarantees.Event> events = world.commit(node, "keyed", "a", "a", "a", "b", "b", "b", "c", "c", "c");

        pass(150, 250);

        assertThat(events).extracting(event -> event.calls).containsExactly(1, 0, 0, 1, 0, 0, 1, 0, 0);
    }

    @Test
    void aBatchTakesWhatHasArrivedByItsTurn() {
        SimulatedNode node = join("1/m");
        for (int i = 0; i < 6; i++) {
            world.commit(node, "fifo batch call", "k");
            pass(5, 250);
        }

        pass(35, 250);

        assertThat(callers).hasSize(2);
        assertThat(world.guarantees.delivered()).isEqualTo(6);
    }

    @Test
    void aFailedBatchIsSplitInLaterTurnsAndOnlyItsBadEventUsesAttempts() {
        SimulatedNode node = join("10/s");
        List<Guarantees.Event> events = world.commit(node, "unordered batch", times(5, "k"));
        node.duringCall = row -> {
            if (world.guarantees.of(row) == events.get(0)) {
                throw new HandlerInvoker.Failed(new Guarantees.Planned(), DeadLetter.Reason.HANDLER_FAILED, false);
            }
        };

        pass(10, 50);

        assertThat(events.get(0).givenUp).isTrue();
        assertThat(events.subList(1, 5)).allMatch(event -> event.acknowledged);
    }

    @Test
    void aNodeWithNoRateLeavesTheQueueToThoseThatHaveOne() {
        SimulatedNode old = join("none");
        SimulatedNode rated = join("10/s");
        world.commit(old, "unordered", times(20, "k"));

        pass(5, 50);

        assertThat(callers).hasSize(20).containsOnly(rated);
    }

    @Test
    void aRateThatCannotBeReservedIsAStall() {
        SimulatedNode node = join("10/s");
        Consumer<String> asBefore = node.beforeStatement;
        node.beforeStatement = name -> {
            if (name.equals("reservation")) {
                throw new IllegalStateException("planned");
            }
        };
        world.commit(node, "keyed", "k");
        pass(59, 250);
        assertThat(node.store.status().stalls()).hasSize(1);
        assertThat(callers).isEmpty();

        node.beforeStatement = asBefore;
        pass(3, 250);

        assertThat(callers).hasSize(1);
    }

    @Test
    void aDatabaseThatIsSlowToReserveDoesNotStopTheQueue() {
        SimulatedNode node = join("10/s");
        long giveUpAt = world.nanos() + Duration.ofMinutes(1).toNanos();
        node.beforeStatement = name -> {
            if (name.equals("replaceReservation")) {
                pass(2, 250);
            }
            if (name.equals("reservation") && world.nanos() > giveUpAt) {
                throw new IllegalStateException("Ends a loop of reservations that are never used");
            }
        };
        world.commit(node, "unordered", times(3, "k"));

        pass(10, 250);

        assertThat(callers).hasSize(3);
    }

    private SimulatedNode join(String rate) {
        world.pacing = queue -> new Pacing(Pacing.intervalOf(rate), true);
        SimulatedNode node = world.add(name -> new SimulatedNode(world, name, 0, false));
        node.duringCall = row -> callers.add(node);
        pass(3, 250);
        return node;
    }

    private static String[] times(int count, String key) {
        return IntStream.range(0, count).mapToObj(i -> key).toArray(String[]::new);
    }

    private void pass(int seconds, int stepMillis) {
        IntStream.range(0, seconds * 1000 / stepMillis).forEach(step -> world.pass(stepMillis));
    }
}
