package io.cdioutbox.weld;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two hundred tenants with a database each, of which the first three are PostgreSQL. The tests share the databases. */
class ManyTenantsTest extends OnPostgres {
    private static final List<String> NAMES =
            IntStream.range(0, 200).mapToObj("t%03d"::formatted).toList();
    private static final TenantDatabases TENANTS = new TenantDatabases();

    private final Ledger ledger = new Ledger();

    record Sale(String tenant, @OrderingKey String key, int number) {}

    /** The numbers that have been handled for each tenant, and the events that turned up under another tenant. */
    static final class Ledger {
        final Map<String, Queue<Integer>> numbers = new ConcurrentHashMap<>();
        final Queue<Sale> strays = new ConcurrentLinkedQueue<>();

        List<Integer> of(String tenant) {
            return numbers.getOrDefault(tenant, new ConcurrentLinkedQueue<>()).stream()
                    .distinct()
                    .toList();
        }
    }

    @ApplicationScoped
    static class Sales {
        @Inject
        Tenants tenants;

        @Inject
        Ledger ledger;

        @Inject
        Script script;

        @Durable(queue = "sales")
        void book(@Observes Sale sale, Delivery delivery) {
            if (!sale.tenant().equals(tenants.current()) || !delivery.store().equals(StoreId.ofTenant(sale.tenant()))) {
                ledger.strays.add(sale);
            }
            script.act(sale.tenant());
            ledger.numbers
                    .computeIfAbsent(sale.tenant(), unused -> new ConcurrentLinkedQueue<>())
                    .add(sale.number());
        }
    }

    @BeforeAll
    static void createDatabases() {
        NAMES.subList(0, 3)
                .forEach(name -> TENANTS.add(name, Databases.postgres().create()));
        NAMES.subList(3, NAMES.size()).forEach(TENANTS::add);
    }

    @AfterAll
    static void closeDatabases() {
        TENANTS.close();
    }

    @AfterEach
    void noEventWasSeenUnderAnotherTenant() {
        assertThat(ledger.strays).isEmpty();
    }

    @Test
    void aTenantThatIsDownOrSlowOrFloodedHoldsUpNoOther() {
        start(shop());

        Tap down = TENANTS.pool("t000").tap;
        script.on("t000", down::refuse);
        fireWithManyKeys("t000", 50);
        await().until(() -> !ledger.of("t000").isEmpty());
        othersAreServed(0);
        script.mend("t000");
        down.open();

        Tap hanging = TENANTS.pool("t001").tap;
        Script.Gate connections = script.gate();
        script.on("t001", () -> hanging.hangAt(connections));
        fireWithManyKeys("t001", 50);
        connections.awaitReached();
        othersAreServed(1);
        connections.open();

        Script.Gate handlers = script.gate();
        script.on("t003", handlers::pass);
        fireWithManyKeys("t003", 50);
        handlers.awaitReached();
        othersAreServed(2);
        handlers.open();

        script.on("t004", () -> Thread.sleep(300));
        fireWithManyKeys("t004", 3000);
        await().until(() -> !ledger.of("t004").isEmpty());
        othersAreServed(3);
        assertThat(ledger.of("t004")).hasSizeLessThan(3000);
        script.mend("t004");

        Map.of("t000", 50, "t001", 50, "t003", 50, "t004", 3000).forEach((tenant, count) -> {
            awaitNoBacklog(List.of(tenant));
            assertThat(ledger.of(tenant)).hasSize(count);
        });
        awaitNoBacklog(NAMES);
        hanging.open();
    }

    @Test
    void aRestartFindsEveryBacklogOnFewThreadsAndIdleTenantsThenCostLittle() {
        start(shop().setting("outbox.worker.enabled", "false"));
        NAMES.forEach(tenant -> fire(tenant, 10, number -> "one key"));

        redeploy(shop().setting("outbox.event-id.retention", "1s").setting("outbox.history.enabled", "true"));

        await().until(() -> NAMES.stream().allMatch(tenant -> ledger.of(tenant).size() == 10));
        NAMES.forEach(tenant -> assertThat(ledger.of(tenant)).isSorted());
        assertThat(outboxThreads()).isLessThan(NAMES.size() / 2);

        awaitNoBacklog(NAMES);
        // The first span may still hold the end of the work.
        await().untilAsserted(() -> {
            long begun = System.nanoTime();
            Map<String, Integer> before = statements();
            await().until(() ->
                    statements().entrySet().stream().allMatch(now -> now.getValue() > before.get(now.getKey())));
            int allowed = (int) NANOSECONDS.toSeconds(System.nanoTime() - begun) / 5;
            statements()
                    .forEach((tenant, count) ->
                            assertThat(count - before.get(tenant)).as(tenant).isLessThanOrEqualTo(allowed));
        });
        await().until(() ->
                NAMES.stream().allMatch(tenant -> TENANTS.pool(tenant).connectionsInUse() == 0));
    }

    /** Neither node polls by itself or wakes the other, so the leaving node's share waits for the takeover. */
    @Test
    void aTakeoverPollsEveryTenantAtOnce() {
        Application neverPolling = shop().setting("outbox.poll-interval", "1h").setting("outbox.wake", "local");
        OutboxNode leaving = start(neverPolling);
        awaitNoBacklog(NAMES);
        start(neverPolling);
        await().until(() -> outbox.statistics().nodes().size() == 2);
        NAMES.forEach(tenant -> fireWithManyKeys(tenant, 4));
        assertThat(NAMES).anyMatch(tenant -> ledger.of(tenant).size() < 4);

        leaving.close();

        await().until(() -> NAMES.stream().allMatch(tenant -> ledger.of(tenant).size() == 4));
        awaitNoBacklog(NAMES);
    }

    @Test
    void aTenantThatIsAddedIsServedAndOneThatIsRemovedLeavesNothingAndMayComeBack() {
        OutboxNode worker = start(shop().setting("outbox.history.enabled", "true"));
        outbox.stores();
        OutboxNode firing = start(shop().setting("outbox.worker.enabled", "false"));
        TENANTS.add("new");
        TenantDatabases.Pool pool = TENANTS.pool("new");
        Script.Gate running = script.gate();
        script.on("new", running::pass);

        fire("new", 20, number -> "one key");

        running.awaitReached();
        outbox = worker.outbox();
        outbox.in(StoreId.ofTenant("new")).health();

        // The outbox closes the stores of removed tenants before it opens those of added ones.
        TENANTS.listed.remove("new");
        TENANTS.add("newer");
        List.of(worker, firing).forEach(each -> each.outbox().in(StoreId.ofTenant("newer")));
        await().until(() -> TENANTS.pool("newer").references() == 2);
        running.open();

        await().pollInterval(Duration.ofMillis(300)).until(() -> {
            System.gc();
            return pool.references() == 0;
        });
        assertThat(pool.connectionsInUse()).isZero();
        assertThat(pool.database.column("SELECT COUNT(*) FROM outbox_delivery")).containsExactly("19");

        TENANTS.listed.add("new");

        awaitNoBacklog(List.of("new"));
        assertThat(ledger.numbers.get("new"))
                .containsExactlyElementsOf(IntStream.range(0, 20).boxed().toList());
        TENANTS.listed.removeAll(List.of("new", "newer"));
    }

    private Application shop() {
        return working(Sales.class).bean(Tenants.class, TENANTS).bean(Ledger.class, ledger);
    }

    private void othersAreServed(int round) {
        List<String> others = NAMES.subList(5, NAMES.size());
        others.forEach(tenant -> TENANTS.as(tenant, () -> node.fire(new Sale(tenant, "key", round))));
        await().until(() -> others.stream().allMatch(tenant -> ledger.of(tenant).contains(round)));
    }

    private void fireWithManyKeys(String tenant, int count) {
        fire(tenant, count, number -> tenant + number);
    }

    private void fire(String tenant, int count, IntFunction<String> key) {
        Object[] sales = IntStream.range(0, count)
                .mapToObj(number -> new Sale(tenant, key.apply(number), number))
                .toArray();
        TENANTS.as(tenant, () -> node.fire(sales));
    }

    private void awaitNoBacklog(List<String> tenants) {
        await().until(() -> tenants.stream()
                .allMatch(tenant -> outbox.in(StoreId.ofTenant(tenant))
                                .waiting(Filter.all())
                                .count()
                        == 0));
    }

    private static Map<String, Integer> statements() {
        return NAMES.stream().collect(toMap(tenant -> tenant, tenant -> TENANTS.pool(tenant)
                .statements
                .get()));
    }

    /** A worker stays for half a minute after its last task, so this is about the most that there have been. */
    private static long outboxThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("outbox-node-"))
                .count();
    }
}
