package io.cdioutbox.internal.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cdioutbox.Ordering;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.relay.cluster.InMemoryLeases;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.spi.LeaseProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded schedule of fires, late commits, failures, faults and operators' actions, on one thread and with no sleep. Threads are
 * simulated by nesting: wherever a node waits for its database or is in a handler, other things may happen.
 */
final class Simulation {
    static final StoreId BILLING = StoreId.named("billing");

    private static final int STEPS = 100;
    private static final int DEEPEST = 4;
    private static final long TIME_TO_DRAIN = MILLISECONDS.toNanos(120_000);

    private record Producer(
            SimulatedNode node,
            SimulatedDatabase database,
            SimulatedDatabase.Transaction transaction,
            List<Guarantees.Event> events,
            List<Hint> hints) {
        Producer(SimulatedNode node, SimulatedDatabase database) {
            this(node, database, database.new Transaction(), new ArrayList<>(), new ArrayList<>());
        }
    }

    final SplittableRandom random;
    final Guarantees guarantees = new Guarantees();
    /** The default store's, which has the leases too. */
    final SimulatedDatabase database;

    final Map<StoreId, SimulatedDatabase> databases = new LinkedHashMap<>();
    /** The tenants that have gone for now. */
    final Set<StoreId> unlisted = new HashSet<>();

    final InMemoryLeases leases = new InMemoryLeases(this::nanos);
    final boolean readsManyQueuesAtOnce;
    boolean troubled = true;
    boolean losesHints = true;
    /**
     * Set by a test that passes the time itself. A call that the dice had started inside a statement would keep that
     * statement waiting, which no real thread does.
     */
    boolean scripted;

    Duration lease = Duration.ofSeconds(2);
    Duration handlerTimeout;
    /** That of each queue of a new node. */
    Function<String, Pacing> pacing = queue -> new Pacing(Duration.ZERO, true);

    int eventsPerTransaction = 1;
    /** That of each new node, or 0 to leave it to the dice. */
    int concurrency;

    private final List<SimulatedNode> nodes = new ArrayList<>();
    private final List<Producer> producers = new ArrayList<>();
    private final int maxNodes;
    private final boolean stormy;
    private final SimulatedDatabase.Sabotage sabotage;
    private long nanos = MILLISECONDS.toNanos(1_000_000);
    private boolean usesNames;
    private int started;
    private int generation;
    private int depth;
    private int slowCalls;
    private int waitingForDatabase;

    Simulation(long seed, int maxNodes, SimulatedDatabase.Sabotage sabotage) {
        this.random = new SplittableRandom(seed);
        this.maxNodes = maxNodes;
        this.readsManyQueuesAtOnce = seed % 3 != 0;
        this.stormy = random.nextInt(4) > 0;
        this.handlerTimeout = random.nextBoolean() ? Duration.ofHours(1) : Duration.ofMillis(100 + random.nextInt(400));
        this.sabotage = sabotage;
        this.database = addDatabase(StoreId.DEFAULT);
    }

    /** Adds a named store, to which some handlers' events cross, and tenants. */
    Simulation withStores(int tenants) {
        addDatabase(BILLING);
        IntStream.range(0, tenants).forEach(number -> addDatabase(StoreId.ofTenant("tenant " + number)));
        return this;
    }

    /** Has most transactions cancel or replace an event. */
    Simulation withNames() {
        usesNames = true;
        return this;
    }

    private SimulatedDatabase addDatabase(StoreId id) {
        return databases.computeIfAbsent(id, unused -> new SimulatedDatabase(id, this::millis, guarantees, sabotage));
    }

    boolean hasSeveralStores() {
        return databases.size() > 1;
    }

    Guarantees run() {
        for (int count = 1 + random.nextInt(maxNodes); count > 0; count--) {
            join(random.nextBoolean());
        }
        for (int step = 0; step < (hasSeveralStores() ? 4 * STEPS : STEPS); step++) {
            step();
        }
        troubled = false;
        databases.values().forEach(each -> each.holds.values().removeIf(until -> until == RowStore.Summary.PAUSED));
        unlisted.clear();
        nodes.forEach(node -> node.stepsToError = 0);
        List.copyOf(producers).forEach(producer -> end(producer, true));
        if (maxNodes == 1) {
            nodes.forEach(node -> node.relay.beginToStop());
        }
        join(true);
        if (hasSeveralStores() && stormy) {
            drainAllBut(any(List.copyOf(databases.values()).subList(1, databases.size())));
        }
        nodes.forEach(node -> node.relay.setSuspended(false));
        drain(() -> databases.values().stream().allMatch(each -> each.rows.isEmpty()));
        guarantees.checkAtEnd();
        return guarantees;
    }

    /** Checks that a store which is down holds up only its own events, and those that cross to it. */
    private void drainAllBut(SimulatedDatabase down) {
        guarantees.calm = false;
        down.downUntil = Long.MAX_VALUE;
        Supplier<Stream<Row>> left = () -> databases.values().stream()
                .filter(each -> each != down)
                .flatMap(each -> each.rows.values().stream())
                .map(SimulatedDatabase.Stored::row)
                .filter(row -> !guarantees.of(row).store.equals(down.id));
        drain(() -> left.get().findAny().isEmpty());
        left.get().forEach(row -> guarantees.heldUp(row, down.id));
        down.downUntil = 0;
    }

    private void drain(BooleanSupplier done) {
        for (long end = nanos + TIME_TO_DRAIN; !done.getAsBoolean() && nanos < end; ) {
            awake().forEach(SimulatedNode::listStores);
            pass(250);
        }
    }

    /** Other threads have no part in the transaction of one that waits. The result resumes that transaction. */
    Runnable suspendTransaction() {
        for (SimulatedDatabase each : databases.values()) {
            SimulatedDatabase.Transaction suspended = each.current;
            if (suspended != null) {
                each.current = null;
                return () -> each.current = suspended;
            }
        }
        return () -> {};
    }

    /** Lets others go on while a node is in a handler, or waits for its database. False if no answer comes. */
    boolean meanwhile(SimulatedNode node, boolean inHandler) {
        if (scripted
                || depth >= DEEPEST
                || (slowCalls > 0 ? !inHandler : random.nextInt(inHandler ? 2 : 4 + 4 * depth) > 0)) {
            return true;
        }
        Runnable resume = suspendTransaction();
        depth++;
        waitingForDatabase += inHandler ? 0 : 1;
        int dice = troubled && depth == 1 ? random.nextInt(40) : -1;
        boolean silent = dice == 2 && stormy && !inHandler;
        if (inHandler && (slowCalls > 0 || dice == 3)) {
            beSlow(node);
        } else if (dice == 0 && stormy) {
            guarantees.calm = false;
            node.frozen = true;
            passThreeLeases();
            node.frozen = false;
        } else if (dice == 1 && inHandler) {
            join(random.nextBoolean());
            passThreeLeases();
        } else if (silent) {
            guarantees.calm = false;
            passThreeLeases();
        } else {
            for (int steps = 1 + random.nextInt(3); steps > 0; steps--) {
                step();
            }
        }
        waitingForDatabase -= inHandler ? 0 : 1;
        depth--;
        resume.run();
        return !silent;
    }

    /** Gives each queue work, and has this call and the next few that start meanwhile take long. */
    private void beSlow(SimulatedNode node) {
        boolean first = slowCalls == 0;
        slowCalls = first ? DEEPEST : slowCalls - 1;
        if (first) {
            Stream.of("unordered", "fifo", "keyed")
                    .forEach(handler -> commit(node, anyStoreOf(node), handler, "key 0"));
        }
        for (int half = 0; half < 2; half++) {
            advanceWithHeartbeatsWaiting(300);
            runTasks();
        }
        surviving(() -> guarantees.running(node.running(), node.concurrency));
        slowCalls = first ? 0 : slowCalls;
    }

    private void step() {
        surviving(this::takeAStep);
    }

    /** An {@code Error} ends what its thread was doing, and no more. */
    private static void surviving(Runnable action) {
        try {
            action.run();
        } catch (OutOfMemoryError planned) {
            // The relay has to find out by itself.
        }
    }

    private void takeAStep() {
        nodes.removeIf(node -> node.dead || node.relay.hasLeft());
        int dice = troubled ? random.nextInt(100) : 0;
        SimulatedNode node = any(awake());
        if (node == null || dice == 99) {
            join(random.nextBoolean());
        } else if (dice < 50) {
            runTask(node);
        } else if (dice < 62) {
            advanceWithHeartbeatsWaiting(waitingForDatabase > 0 ? 1 : random.nextInt(150));
        } else if (dice < 78) {
            fire(node);
        } else if (dice < 81 && hasSeveralStores()) {
            node.listStores();
        } else if (dice < 93) {
            end(any(producers), random.nextInt(8) > 0);
        } else if (dice == 93) {
            node.relay.setSuspended(random.nextInt(3) == 0);
        } else if (dice == 94) {
            node.relay.beginToStop();
        } else if (stormy) {
            guarantees.calm = false;
            injectFault(node);
        }
    }

    private void injectFault(SimulatedNode node) {
        SimulatedDatabase struck = databases.get(anyStoreOf(node));
        switch (random.nextInt(hasSeveralStores() ? 26 : 18)) {
            case 0, 1, 2 -> crash(node);
            case 3, 4 -> node.cutOffUntil = nanos + MILLISECONDS.toNanos(random.nextInt(4000));
            case 5, 6, 7, 8, 9, 10 -> operate(node, struck, node.stores.get(struck.id));
            case 11, 12, 13, 14 -> node.stepsToError = 1 + random.nextInt(30);
            case 15, 16 -> {
                List.copyOf(producers).forEach(producer -> end(producer, false));
                struck.loseNewest(1 + random.nextInt(5));
            }
            case 18, 19, 20, 21 -> struck.downUntil = nanos + MILLISECONDS.toNanos(random.nextInt(4000));
            case 22, 23, 24, 25 -> {
                StoreId tenant =
                        any(databases.keySet().stream().filter(StoreId::tenant).toList());
                if (!unlisted.remove(tenant)) {
                    unlisted.add(tenant);
                }
                node.listStores();
            }
            default -> {
                nodes.forEach(this::crash);
                List.copyOf(producers).forEach(producer -> end(producer, false));
                generation++;
            }
        }
    }

    private StoreId anyStoreOf(SimulatedNode node) {
        return hasSeveralStores() ? any(List.copyOf(node.stores.keySet())) : StoreId.DEFAULT;
    }

    private void operate(SimulatedNode node, SimulatedDatabase database, StoreRelay store) {
        String queue = any(node.handlers).queue();
        switch (random.nextInt(6)) {
            case 0 -> {
                database.holds.put(queue, RowStore.Summary.PAUSED);
                store.pauseChanged(queue, true);
            }
            case 1 -> {
                database.holds.remove(queue);
                store.pauseChanged(queue, false);
            }
            case 2 -> List.copyOf(database.rows.keySet()).forEach(database::retryNow);
            case 3 -> database.replay();
            default ->
                Optional.ofNullable(any(List.copyOf(database.rows.keySet()))).ifPresent(database::setAside);
        }
        if (random.nextBoolean()) {
            store.rowsChanged();
        }
    }

    private void crash(SimulatedNode node) {
        node.crash();
        producers.stream()
                .filter(producer -> producer.node() == node)
                .toList()
                .forEach(producer -> end(producer, false));
    }

    private void join(boolean newer) {
        if (!troubled || nodes.stream().filter(node -> !node.dead).count() < maxNodes) {
            nodes.add(new SimulatedNode(this, "node-" + started++, generation, newer));
        }
    }

    /** Its name stays locked until a later step ends the transaction. */
    private void cancelOrReplace(SimulatedNode node) {
        var producer = new Producer(node, database);
        Handler handler = node.handlers.get(random.nextInt(6));
        String name = Integer.toHexString(handler.name().hashCode());
        database.current = producer.transaction();
        try {
            if (random.nextInt(4) == 0) {
                cancel(producer, name);
            } else {
                replace(producer, handler, "key " + random.nextInt(3), name);
            }
            producers.add(producer);
        } catch (StoreException locked) {
            producer.transaction().end(false);
        } finally {
            database.current = null;
        }
        if (producers.contains(producer) && random.nextBoolean()) {
            end(producer, true);
        }
    }

    private void cancel(Producer producer, String name) {
        database.names.cancel(List.of(name), Set.of());
        producer.transaction().changes.add(() -> guarantees.named(name, null));
    }

    private void replace(Producer producer, Handler handler, String key, String name) {
        fire(producer, handler, key, new NewRow.Name(List.of(name), handler.names()));
        producer.transaction()
                .changes
                .add(() -> guarantees.named(name, producer.events().get(0)));
    }

    /** For a scripted schedule: commits an event whose name is its key. */
    Guarantees.Event commitReplacing(SimulatedNode node, String handler, String key) {
        return commitAside(node, producer -> replace(producer, handlerOf(node, handler), key, key))
                .get(0);
    }

    void commitCancel(SimulatedNode node, String key) {
        commitAside(node, producer -> cancel(producer, key));
    }

    private List<Guarantees.Event> commitAside(SimulatedNode node, Consumer<Producer> work) {
        Runnable resume = suspendTransaction();
        var producer = new Producer(node, database);
        database.current = producer.transaction();
        work.accept(producer);
        database.current = null;
        end(producer, true);
        resume.run();
        return producer.events();
    }

    private static Handler handlerOf(SimulatedNode node, String name) {
        return node.handlers.stream()
                .filter(own -> own.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private void fire(SimulatedNode node) {
        if (usesNames && random.nextInt(4) > 0) {
            cancelOrReplace(node);
            return;
        }
        Producer producer = random.nextBoolean() ? any(producers) : null;
        if (producer == null) {
            producer = new Producer(node, databases.get(anyStoreOf(node)));
            producers.add(producer);
        }
        Handler handler = any(producer.node().handlers);
        // Now and then a burst, which is longer than a page.
        for (int count = random.nextInt(60) == 0 ? 40 : 1 + random.nextInt(2); count > 0; count--) {
            fire(producer, handler, "key " + random.nextInt(3));
        }
    }

    /** For a scripted schedule: adds a node, whatever their number. */
    SimulatedNode add(Function<String, SimulatedNode> named) {
        nodes.add(named.apply("node-" + started++));
        return nodes.get(nodes.size() - 1);
    }

    /** For a scripted schedule: commits an event for each key. */
    List<Guarantees.Event> commit(SimulatedNode node, String handler, String... keys) {
        return commit(node, StoreId.DEFAULT, handler, keys);
    }

    List<Guarantees.Event> commit(SimulatedNode node, StoreId store, String handler, String... keys) {
        var producer = new Producer(node, databases.get(store));
        Stream.of(keys).forEach(key -> fire(producer, handlerOf(node, handler), key));
        end(producer, true);
        return producer.events();
    }

    private void fire(Producer producer, Handler handler, String key) {
        fire(producer, handler, key, null);
    }

    private void fire(Producer producer, Handler handler, String key, NewRow.Name name) {
        StoreId source = producer.database().id;
        boolean inBilling = SimulatedNode.runsInBilling(handler);
        String laneName = handler.queue().equals("fifo") ? "fifo" : inBilling ? key + " of invoices" : key;
        String promisedLane = handler.ordering() == Ordering.NONE ? null : laneName + " in the " + source;
        long lane =
                switch (handler.ordering()) {
                    case NONE -> Lanes.UNORDERED;
                    case FIFO -> Lanes.FIFO;
                    default -> Lanes.ofKey(key);
                };
        long notBefore = troubled && random.nextInt(20) == 0 ? millis() + random.nextInt(1000) : 0;
        Guarantees.Event event = guarantees.fired(promisedLane, notBefore, handler.transactional(), producer.events());
        event.store = inBilling ? BILLING : source;
        event.changesItself = troubled && stormy && random.nextInt(100) == 0;
        var envelope =
                new Envelope("" + event.id, handler.queue(), handler.name(), lane, "type", 1, millis(), null, "", "");
        var row = new NewRow(envelope, new Body(key, "{}"), notBefore, name);
        producer.events().add(event);
        SimulatedDatabase target = producer.database();
        long id = target.names.ofNewRows(
                List.of(row), names -> names.insert(row, marked -> target.insert(marked, producer.transaction())));
        producer.hints().add(Hint.of(row, id));
    }

    private void end(Producer producer, boolean commit) {
        if (producer != null) {
            producers.remove(producer);
            producer.transaction().end(commit);
            producer.events().forEach(event -> event.committed = commit);
            // Hints get lost, and are sent for rollbacks.
            StoreRelay store = producer.node().stores.get(producer.database().id);
            if ((random.nextInt(5) > 0 || !losesHints) && !producer.node().frozen && store != null) {
                surviving(() -> store.committed(producer.hints()));
            }
        }
    }

    void broadcast(String message) {
        awake().stream()
                .filter(node -> node.receiver != null && random.nextBoolean())
                .forEach(node -> node.receiver.accept(message));
    }

    private void passThreeLeases() {
        for (long left = 3 * lease.toMillis(); left > 0; left -= 400) {
            pass(400);
        }
    }

    /** Lets time pass with nothing left undone, so that no node falls behind with its heartbeat. */
    void pass(int millis) {
        advance(millis);
        runTasks();
    }

    /** The dice may keep a heartbeat from its turn for a whole lease, which is as good as a freeze. */
    private void advanceWithHeartbeatsWaiting(int millis) {
        advance(millis);
        guarantees.calm &= leases.leases().stream().noneMatch(LeaseProvider.Stored::expired);
    }

    private void runTasks() {
        for (SimulatedNode node;
                (node = any(awake().stream().filter(n -> !n.tasks.isEmpty()).toList())) != null; ) {
            runTask(node);
        }
    }

    void advance(int millis) {
        nanos += MILLISECONDS.toNanos(millis);
        awake().forEach(node -> surviving(node.relay::tick));
    }

    private void runTask(SimulatedNode node) {
        if (!node.tasks.isEmpty()) {
            surviving(node.tasks.remove(random.nextInt(node.tasks.size())));
        }
    }

    private List<SimulatedNode> awake() {
        return nodes.stream()
                .filter(node -> !node.dead && !node.frozen && !node.relay.hasLeft())
                .toList();
    }

    private <T> T any(List<T> choices) {
        return choices.isEmpty() ? null : choices.get(random.nextInt(choices.size()));
    }

    long nanos() {
        return nanos;
    }

    long millis() {
        return NANOSECONDS.toMillis(nanos);
    }
}
