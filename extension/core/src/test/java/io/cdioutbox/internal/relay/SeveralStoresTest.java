package io.cdioutbox.internal.relay;

import static io.cdioutbox.internal.relay.Simulation.BILLING;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.StoreId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Scripted schedules in which one store must not hold up the others. */
class SeveralStoresTest {
    private static final int TENANTS = 12;
    private static final StoreId FIRST = tenant(0);

    private final Simulation world = new Simulation(1, 1, SimulatedDatabase.Sabotage.NONE).withStores(TENANTS);
    private SimulatedNode node;

    @BeforeEach
    void start() {
        world.troubled = false;
        world.scripted = true;
        world.concurrency = 4;
        world.lease = Duration.ofSeconds(10);
        world.handlerTimeout = Duration.ofMinutes(5);
        node = join();
    }

    @Test
    void crossingsToAStoreThatHangsLeaveSlotsForOtherWork() {
        var hanging = new AtomicBoolean(true);
        var deliveredMeanwhile = new AtomicBoolean();
        node.beforeStatement = name -> {
            if (name.equals("receive") && hanging.get()) {
                pass(2);
                if (hanging.getAndSet(false)) {
                    Guarantees.Event other = world.commit(node, "keyed", "k").get(0);
                    pass(3);
                    deliveredMeanwhile.set(other.acknowledged);
                }
            }
        };

        IntStream.range(0, TENANTS).forEach(number -> world.commit(node, tenant(number), "invoice", "k"));
        pass(20);

        assertThat(deliveredMeanwhile).isTrue();
        assertThat(world.guarantees.crossed()).isEqualTo(TENANTS);
    }

    @Test
    void aTenantThatCannotAcknowledgeDoesNotKeepTheNodeFromLeaving() {
        node.duringCall = row -> world.databases.get(FIRST).downUntil = Long.MAX_VALUE;
        Guarantees.Event called = world.commit(node, FIRST, "keyed call", "k").get(0);
        pass(8);
        assertThat(called.calls).isOne();

        node.relay.beginToStop();
        pass(2);

        assertThat(node.relay.hasLeft()).isTrue();
    }

    @Test
    void aTargetThatIsDownIsAStallAndCostsNoAttempt() {
        world.databases.get(BILLING).downUntil = Long.MAX_VALUE;
        List<Guarantees.Event> events = world.commit(node, "invoice", "k", "k");
        pass(59);

        assertThat(node.store.status().stalls())
                .containsExactly(
                        "Due events wait in keyed@billing: they cross to the store billing, which cannot be used.");
        assertThat(world.database.rows.values())
                .hasSize(2)
                .allMatch(stored -> stored.row().attempts() == 0);

        world.databases.get(BILLING).downUntil = 0;
        pass(10);
        assertThat(events).allMatch(event -> event.writes == 1);
        assertThat(node.store.status().stalls()).isEmpty();
    }

    private SimulatedNode join() {
        SimulatedNode added = world.add(name -> new SimulatedNode(world, name, 0, false));
        pass(2);
        return added;
    }

    private static StoreId tenant(int number) {
        return StoreId.ofTenant("tenant " + number);
    }

    private void pass(int seconds) {
        Runnable resume = world.suspendTransaction();
        IntStream.range(0, seconds * 4).forEach(quarter -> world.pass(250));
        resume.run();
    }
}
