package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.handler.Pacing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripted schedules in which an event is replaced at the worst moment. */
class ReplacingTest {
    private static final int REPLACEMENTS = 20;

    private final Simulation world = new Simulation(1, 1, SimulatedDatabase.Sabotage.NONE);
    private final List<Guarantees.Event> fired = new ArrayList<>();

    ReplacingTest() {
        world.troubled = false;
        world.scripted = true;
        world.concurrency = 1;
        world.handlerTimeout = Duration.ofMinutes(5);
    }

    @AfterEach
    void noGuaranteeWasBroken() {
        assertThat(world.guarantees.broken).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"unordered", "unordered call", "fifo", "keyed batch"})
    void aHandlerRunsAlthoughEachEventIsReplacedBeforeItStarts(String handler) {
        replaceBeforeEachStart(join(), handler, "a");

        assertThat(fired.subList(0, 3)).noneMatch(event -> event.calls > 0);
        assertThat(fired)
                .filteredOn(event -> event.withdrawn && event.acknowledged)
                .hasSizeGreaterThan(2);
        assertThat(fired.get(fired.size() - 1).acknowledged).isTrue();
    }

    @Test
    void soDoesABatchHandlerThatHasARate() {
        world.pacing = queue -> new Pacing(Duration.ofMillis(100), true);

        replaceBeforeEachStart(join(), "keyed batch", "a", "b");

        assertThat(fired).anyMatch(event -> event.withdrawn && event.acknowledged);
    }

    @Test
    void noEventRunsThatIsCancelledBeforeItStarts() {
        SimulatedNode node = join();
        node.beforeStatement = statement -> {
            if (statement.equals("body")) {
                world.commitCancel(node, "a");
                if (fired.size() < REPLACEMENTS) {
                    fired.add(world.commitReplacing(node, "fifo", "a"));
                }
            }
        };
        fired.add(world.commitReplacing(node, "fifo", "a"));

        pass(30);

        assertThat(fired).hasSize(REPLACEMENTS).noneMatch(event -> event.calls > 0);
    }

    @Test
    void aReplacedCallDoesNotCommitAfterAnotherNodeHasGoneOnWithItsLane() {
        SimulatedNode first = join();
        Guarantees.Event replaced = world.commitReplacing(first, "fifo", "a");
        Guarantees.Event next = world.commit(first, "fifo", "b").get(0);
        first.duringCall = row -> {
            first.duringCall = later -> {};
            world.guarantees.calm = false;
            first.frozen = true;
            Runnable resume = world.suspendTransaction();
            world.commitReplacing(first, "fifo", "a");
            // The replacement fails on the other node, and so still waits.
            join().duringCall = other -> {
                if (world.guarantees.of(other).name != null) {
                    throw new Guarantees.Planned();
                }
            };
            pass(10);
            resume.run();
            first.frozen = false;
        };

        pass(2);

        assertThat(next.writes).isEqualTo(1);
        assertThat(replaced.calls).isEqualTo(1);
        assertThat(replaced.writes).isZero();
    }

    /** A worker reads a named row's body just before the call, to see whether the row is still there. */
    private void replaceBeforeEachStart(SimulatedNode node, String handler, String... names) {
        Runnable replaceAll =
                () -> List.of(names).forEach(name -> fired.add(world.commitReplacing(node, handler, name)));
        node.beforeStatement = statement -> {
            if (statement.equals("body") && fired.size() < REPLACEMENTS * names.length * names.length) {
                replaceAll.run();
            }
        };
        replaceAll.run();
        pass(30);
    }

    private SimulatedNode join() {
        SimulatedNode node = world.add(name -> new SimulatedNode(world, name, 0, false));
        world.pass(0);
        return node;
    }

    private void pass(int seconds) {
        IntStream.range(0, seconds * 10).forEach(step -> world.pass(100));
    }
}
