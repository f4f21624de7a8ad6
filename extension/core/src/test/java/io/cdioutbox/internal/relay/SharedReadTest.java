package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Scripted schedules in which commits for three queues come while a read is under way. */
class SharedReadTest {
    private final Simulation world = new Simulation(1, 1, SimulatedDatabase.Sabotage.NONE);
    private final List<String> statements = new ArrayList<>();
    private SimulatedNode node;

    @BeforeEach
    void start() {
        world.troubled = false;
        world.scripted = true;
        world.losesHints = false;
        node = world.add(name -> new SimulatedNode(world, name, 0, false));
        passTwoSeconds();
    }

    @Test
    void oneStatementServesTheQueuesThatWaited() {
        node.beforeStatement = statements::add;

        List<Guarantees.Event> events = commitToEachQueue();
        world.pass(0);

        assertThat(events).allMatch(event -> event.acknowledged);
        assertThat(statements)
                .filteredOn(name -> name.startsWith("read"))
                .containsExactly("readUnordered", "readPages");
    }

    @Test
    void eachQueueReadsAloneAfterThatStatementHasFailed() {
        node.beforeStatement = name -> {
            statements.add(name);
            if (name.equals("readPages")) {
                throw new StoreException(StoreException.Kind.UNREACHABLE, "planned", null);
            }
        };

        List<Guarantees.Event> events = commitToEachQueue();
        world.pass(0);
        passTwoSeconds();

        assertThat(statements).containsOnlyOnce("readPages");
        assertThat(events).allMatch(event -> event.acknowledged);
        assertThat(world.guarantees.broken).isEmpty();
    }

    @Test
    void aQueueSharesAgainSoonAfterABacklog() {
        for (String handler : List.of("unordered", "fifo", "keyed")) {
            world.commit(
                    node,
                    handler,
                    IntStream.range(0, 1500).mapToObj(key -> "key " + key).toArray(String[]::new));
            passTwoSeconds();
        }
        for (int round = 0; round < 6; round++) {
            commitToEachQueue();
            world.pass(0);
        }

        oneStatementServesTheQueuesThatWaited();
    }

    @Test
    void eachQueueReadsAloneAfterThatStatementWasSlow() {
        node.beforeStatement = name -> {
            if (name.equals("readPages")) {
                world.advance(30);
            }
        };
        commitToEachQueue();
        world.pass(0);
        node.beforeStatement = statements::add;

        commitToEachQueue();
        world.pass(0);

        assertThat(statements).contains("readRange", "readLanes").doesNotContain("readPages");
    }

    @Test
    void aQueueThatWillReadNoMoreAcknowledgesAtOnce() {
        var called = new ArrayList<Guarantees.Event>();
        node.duringCall = row -> {
            called.add(world.guarantees.of(row));
            node.relay.beginToStop();
            world.commit(node, "unordered call", "never read");
        };

        world.commit(node, "unordered call", "key");
        world.pass(0);

        assertThat(called).isNotEmpty().allMatch(event -> event.acknowledged);
    }

    private List<Guarantees.Event> commitToEachQueue() {
        return Stream.of("unordered", "fifo", "keyed", "unordered")
                .flatMap(handler -> world.commit(node, handler, "key 1", "key 2").stream())
                .toList();
    }

    private void passTwoSeconds() {
        for (int step = 0; step < 40; step++) {
            world.pass(50);
        }
    }
}
