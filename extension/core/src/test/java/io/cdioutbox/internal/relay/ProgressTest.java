package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.RetryLater;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of stall is reported within a simulated minute, with the default lease and while its cause lasts. */
class ProgressTest {
    private final Simulation world = new Simulation(1, 1, SimulatedDatabase.Sabotage.NONE);
    private SimulatedNode node;

    @BeforeEach
    void start() {
        world.troubled = false;
        world.scripted = true;
        world.lease = Duration.ofSeconds(10);
        world.handlerTimeout = Duration.ofMinutes(5);
        node = world.add(name -> new SimulatedNode(world, name, 0, false));
        pass(2);
    }

    @Test
    void steadyWorkDelaysAndBackoffsAreNoStall() {
        Guarantees.Event failing = world.commit(node, "keyed", "bad", "bad").get(0);
        node.duringCall = row -> failIf(world.guarantees.of(row) == failing, new Guarantees.Planned());
        for (int second = 0; second < 120; second++) {
            world.commit(node, "keyed", "good");
            world.commit(node, "unordered call", "any");
            pass(1);
            assertThat(stalls()).isEmpty();
        }
    }

    @Test
    void anEventThatAskedToWaitOnceDoesNotWaitForAnothersLongCall() {
        Guarantees.Event slow = world.commit(node, "unordered", "slow").get(0);
        var asked = new AtomicBoolean();
        var deliveredMeanwhile = new AtomicBoolean();
        node.duringCall = row -> {
            if (world.guarantees.of(row) == slow) {
                Guarantees.Event refused =
                        world.commit(node, "unordered", "refused once").get(0);
                pass(4);
                deliveredMeanwhile.set(refused.acknowledged);
            } else {
                failIf(!asked.getAndSet(true), new RetryLater(Duration.ofSeconds(1)));
            }
        };
        pass(2);

        assertThat(deliveredMeanwhile).isTrue();
    }

    @Test
    void aLongCallThatHoldsUpOnlyItsLaneIsNoStall() {
        world.commit(node, "fifo", "first", "behind");
        var seen = new ArrayList<String>();
        node.duringCall = row -> IntStream.range(0, 100).forEach(second -> {
            pass(1);
            seen.addAll(stalls());
        });
        pass(2);

        assertThat(world.guarantees.delivered()).isEqualTo(2);
        assertThat(seen).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            keyed,      readRange,   A read has been waiting
            keyed,      acknowledge, The database work for keyed has been waiting
            keyed call, acknowledge, An acknowledgement has been waiting
            keyed,      renew,       The heartbeat has been waiting
            keyed,      summary,     The poll has been waiting
            """)
    void aStatementWithNoAnswerIsNamed(String handler, String statement, String expected) {
        var once = new AtomicBoolean(true);
        var seen = new ArrayList<String>();
        node.beforeStatement = name -> {
            if (name.equals(statement) && once.getAndSet(false)) {
                seen.addAll(stallsAfterAMinute());
            }
        };
        world.commit(node, handler, "k");
        pass(5);

        assertThat(seen).anyMatch(stall -> stall.startsWith(expected));
        assertRecovers();
    }

    @Test
    void timersThatNeverRunAreSeenByWhoeverAsks() {
        world.commit(node, "keyed", "k");
        node.frozen = true;

        assertThat(stallsAfterAMinute()).isNotEmpty();
        node.frozen = false;
        assertRecovers();
    }

    @Test
    void eventsThatNoNodeOwnsAreSeen() {
        node.relay.setSuspended(true);
        world.commit(node, "unordered", "k");

        assertThat(stallsAfterAMinute())
                .containsExactly("Due events wait in loose: no node with a running worker owns them.");
        node.relay.setSuspended(false);
        assertRecovers();
    }

    @Test
    void aForgottenPauseIsSeen() {
        world.database.holds.put("fifo", RowStore.Summary.PAUSED);
        pass(2);
        world.commit(node, "fifo", "k");

        assertThat(stallsAfterAMinute()).containsExactly("Due events wait in fifo: it is paused.");
        world.database.holds.clear();
        assertRecovers();
    }

    @Test
    void anEventThatAlwaysAsksToWaitIsSeen() {
        node.duringCall = row -> failIf(true, new RetryLater(Duration.ofSeconds(1)));
        world.commit(node, "keyed", "k");

        assertThat(stallsAfterAMinute()).singleElement().asString().contains("RetryLater");
        node.duringCall = row -> {};
        assertRecovers();
    }

    @Test
    void aKeyThatAlwaysAsksToWaitIsSeenBesideOthersThatFlow() {
        Guarantees.Event refused =
                world.commit(node, "keyed", "refused", "refused").get(0);
        node.duringCall = row -> failIf(world.guarantees.of(row) == refused, new RetryLater(Duration.ofSeconds(2)));
        for (int second = 0; second < 60; second++) {
            world.commit(node, "keyed", "good");
            pass(1);
        }

        assertThat(stalls()).singleElement().asString().contains("RetryLater");
        node.duringCall = row -> {};
        assertRecovers();
    }

    @ParameterizedTest
    @CsvSource({"CONTENDED, holds a lock", "UNREACHABLE, statements fail"})
    void aTableThatCanBeReadAndNotChangedIsSeen(StoreException.Kind kind, String expected) {
        node.beforeStatement = name -> {
            if (List.of("acknowledge", "postpone").contains(name)) {
                throw new StoreException(kind, "planned", null);
            }
        };
        world.commit(node, "keyed", "k");

        assertThat(stallsAfterAMinute()).singleElement().asString().contains(expected);
        node.beforeStatement = name -> {};
        assertRecovers();
    }

    @Test
    void oneEventThatRepeatsUncountedIsSeenBesideOthersThatFlow() {
        Guarantees.Event odd = world.commit(node, "keyed call", "odd").get(0);
        node.duringCall = row -> {
            if (world.guarantees.of(row) == odd) {
                world.database.retryNow(row.id());
            }
        };
        for (int second = 0; second < 60; second++) {
            world.commit(node, "keyed", "good");
            pass(1);
        }

        assertThat(stalls()).singleElement().asString().contains("called again and again");
        node.duringCall = row -> {};
        assertRecovers();
    }

    @Test
    void callsThatHoldEverySlotOfAQueueAreSeen() {
        var seen = new ArrayList<String>();
        var once = new AtomicBoolean(true);
        var calls = new int[1];
        node.duringCall = row -> {
            if (++calls[0] < node.concurrency) {
                pass(1);
            } else if (once.getAndSet(false)) {
                seen.addAll(stallsAfterAMinute());
            }
        };
        world.commit(node, "unordered", "1", "2", "3", "4", "5", "6");
        pass(2);

        assertThat(seen).contains("Due events wait in loose: its running calls have not ended.");
        assertRecovers();
    }

    private static void failIf(boolean fails, RuntimeException cause) {
        if (fails) {
            throw new HandlerInvoker.Failed(cause, DeadLetter.Reason.HANDLER_FAILED, false);
        }
    }

    private void assertRecovers() {
        assertThat(stallsAfterAMinute()).isEmpty();
        world.guarantees.checkAtEnd();
        assertThat(world.guarantees.broken).isEmpty();
    }

    private List<String> stallsAfterAMinute() {
        pass(59);
        return stalls();
    }

    private List<String> stalls() {
        return node.store.status().stalls();
    }

    private void pass(int seconds) {
        Runnable resume = world.suspendTransaction();
        IntStream.range(0, seconds * 4).forEach(quarter -> world.pass(250));
        resume.run();
    }
}
