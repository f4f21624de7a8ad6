package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.Pacing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripted schedules in which the calls of a queue fail. {@link Guarantees} checks the order. */
class BrakeTest {
    private final Simulation world = new Simulation(1, 1, SimulatedDatabase.Sabotage.NONE);
    private final List<Guarantees.Event> called = new ArrayList<>();
    private Predicate<Guarantees.Event> fails = event -> true;
    private RuntimeException failure = new Guarantees.Planned();
    private SimulatedNode node;

    @AfterEach
    void noGuaranteeWasBroken() {
        assertThat(world.guarantees.broken).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"keyed", "keyed call", "keyed batch", "unordered"})
    void itSlowsToAFewProbesAndLetsGoWhenTheReceiverReturns(String handler) {
        start(true);
        List<Guarantees.Event> events = commit(handler, 600, 300);
        pass(2);
        called.clear();

        pass(10);
        assertThat(called).hasSizeBetween(30, 50);
        assertThat(node.store.status().braked()).containsExactly(handler.equals("unordered") ? "loose" : "keyed-0");
        assertThat(node.store.status().stalls()).isEmpty();

        fails = event -> false;
        pass(1);
        assertThat(node.store.status().braked()).isEmpty();
        pass(2);
        assertThat(events).allMatch(event -> event.acknowledged || event.givenUp);
    }

    @ParameterizedTest
    @ValueSource(strings = {"keyed", "unordered"})
    void aGoodEventRunsWithinTwoSecondsBesideManyBadOnes(String handler) {
        start(true);
        List<Guarantees.Event> bad = commit(handler, 1000, 1000);
        fails = event -> event.id < bad.size();
        pass(3);

        for (int round = 0; round < 2; round++) {
            assertThat(node.store.status().braked()).isNotEmpty();
            Guarantees.Event good = world.commit(node, handler, "good " + round).get(0);
            world.commit(node, "keyed", "key 1", "key 2", "key 3").forEach(behind -> fails = fails.or(behind::equals));
            pass(2);
            assertThat(good.acknowledged).isTrue();
        }
    }

    @Test
    void everyLaneIsProbedInTheEndWhileNewEventsKeepComing() {
        start(true);
        List<Guarantees.Event> events = commit("keyed", 250, 250);
        pass(2);
        called.clear();

        for (int second = 0; second < 140; second++) {
            world.commit(node, "keyed", "a" + second, "b" + second, "c" + second);
            IntStream.range(0, 5).forEach(step -> world.pass(200));
        }

        assertThat(node.store.status().braked()).isNotEmpty();
        assertThat(called).containsAll(events);
    }

    @Test
    void probesThatAreFarApartStillAlternate() {
        start(true);
        List<Guarantees.Event> old = commit("keyed", 400, 400);
        pass(2);
        called.clear();

        for (int probe = 0; probe < 20; probe++) {
            world.commit(node, "keyed", "new " + probe);
            world.pass(2000);
        }

        assertThat(called).hasSize(20).filteredOn(old::contains).hasSizeBetween(9, 11);
    }

    @Test
    void aRowThatWasSetAsideBehindTheProbesJoinsNoBatchWhenItLetsGo() {
        start(true);
        List<Guarantees.Event> setAside = commit("keyed batch", 600, 600);
        pass(5);
        List.copyOf(world.database.rows.keySet()).forEach(world.database::setAside);
        List<Guarantees.Event> good = world.commit(node, "keyed batch", "good 1", "good 2");
        fails = setAside::contains;
        // Rows that were read in the last second may still be called.
        world.pass(1001);
        List<Integer> calls = setAside.stream().map(event -> event.calls).toList();

        pass(3);

        assertThat(good).allMatch(event -> event.acknowledged);
        assertThat(setAside).extracting(event -> event.calls).isEqualTo(calls);
    }

    @Test
    void itLetsGoWhenNoEventMayRun() {
        start(true);
        commit("keyed", 300, 300);
        pass(2);
        assertThat(node.store.status().braked()).isNotEmpty();

        for (SimulatedDatabase.Stored stored : List.copyOf(world.database.rows.values())) {
            world.database.holdEvent(stored.row(), world.millis() + 3_600_000);
        }
        node.store.rowsChanged();
        pass(5);

        assertThat(world.database.rows).hasSize(300);
        assertThat(node.store.status().braked()).isEmpty();
    }

    @Test
    void aFewEventsThatKeepFailingDoNotEngageIt() {
        start(true);
        commit("keyed", 30, 30);

        pass(5);

        assertThat(called).hasSizeGreaterThan(300);
        assertThat(node.store.status().braked()).isEmpty();
    }

    @Test
    void permanentFailuresDoNotEngageIt() {
        start(true);
        failure = new PermanentFailure("planned");
        List<Guarantees.Event> events = commit("keyed", 300, 300);

        pass(2);

        assertThat(events).allMatch(event -> event.givenUp);
    }

    @Test
    void aSettingTurnsItOff() {
        start(false);
        List<Guarantees.Event> events = commit("unordered", 300, 1);

        pass(3);

        assertThat(events).allMatch(event -> event.givenUp);
    }

    @Test
    void itLetsGoOfAnEmptyQueue() {
        start(true);
        commit("keyed", 300, 300);
        pass(2);
        assertThat(node.store.status().braked()).isNotEmpty();

        List.copyOf(world.database.rows.keySet()).forEach(world.database::setAside);
        pass(2);

        assertThat(node.store.status().braked()).isEmpty();
    }

    private void start(boolean brake) {
        world.troubled = false;
        world.scripted = true;
        world.concurrency = 4;
        world.lease = Duration.ofSeconds(10);
        world.handlerTimeout = Duration.ofMinutes(5);
        world.pacing = queue -> new Pacing(Duration.ZERO, brake);
        node = world.add(name -> new SimulatedNode(world, name, 0, false));
        node.duringCall = row -> {
            called.add(world.guarantees.of(row));
            if (fails.test(world.guarantees.of(row))) {
                throw new HandlerInvoker.Failed(failure, DeadLetter.Reason.HANDLER_FAILED, false);
            }
        };
        pass(2);
    }

    private List<Guarantees.Event> commit(String handler, int events, int keys) {
        return world.commit(
                node,
                handler,
                IntStream.range(0, events).mapToObj(i -> "key " + i % keys).toArray(String[]::new));
    }

    private void pass(int seconds) {
        IntStream.range(0, seconds * 20).forEach(tick -> world.pass(50));
    }
}
