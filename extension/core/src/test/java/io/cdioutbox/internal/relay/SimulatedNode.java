package io.cdioutbox.internal.relay;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Ordering;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.handler.SharedCalls;
import io.cdioutbox.internal.relay.delivery.Forwarder;
import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A real relay, with handlers that fail at random and a connection at which the simulation can step in. */
final class SimulatedNode implements RelayListener, WakeSignal {
    private static final int CALLS_THAT_CHANGE_THEIR_ROW = 8;
    private final StoreException unreachable = new StoreException(StoreException.Kind.UNREACHABLE, "Gone", null);

    final List<Handler> handlers = new ArrayList<>();
    final List<Runnable> tasks = new ArrayList<>();
    final Relay relay;
    final StoreRelay store;
    /** The stores that it has, the default one included. */
    final Map<StoreId, StoreRelay> stores = new LinkedHashMap<>();

    Consumer<String> receiver;
    boolean dead;
    boolean frozen;
    long cutOffUntil;
    final int concurrency;

    /** If above 0, an {@code Error} strikes after this many looks at the clock or uses of the executor. */
    int stepsToError;

    /** After an {@code Error}, the planner starts again with nothing in memory. */
    boolean hadError;

    /** Gets the name of each method of the store and the leases, before it runs. */
    Consumer<String> beforeStatement = name -> {};

    Consumer<Row> duringCall = row -> {};

    private final Simulation world;
    private final Set<StoreId> started = new HashSet<>();
    private final Set<StoreId> closing = new HashSet<>();
    private final List<SimulatedDatabase.Transaction> transactions = new ArrayList<>();

    /**
     * Each generation moves the keyed handlers to another queue or ordering. A newer version, and every later
     * generation, has one handler more.
     */
    SimulatedNode(Simulation world, String name, int generation, boolean newer) {
        this.world = world;
        concurrency = world.concurrency > 0 ? world.concurrency : 1 + world.random.nextInt(4);
        String keyed = "keyed-" + (generation + 1) / 2;
        Ordering ordering = generation % 3 == 2 ? Ordering.FIFO : Ordering.PER_KEY;
        handler("unordered", "loose", Ordering.NONE, true, false, concurrency);
        handler("unordered call", "loose", Ordering.NONE, false, false, concurrency);
        handler("unordered batch", "loose", Ordering.NONE, true, true, concurrency);
        handler("fifo", "fifo", Ordering.FIFO, true, false, concurrency);
        handler("fifo batch call", "fifo", Ordering.FIFO, false, true, concurrency);
        handler("keyed", keyed, ordering, true, false, concurrency);
        handler("keyed call", keyed, ordering, false, false, concurrency);
        handler("keyed batch", keyed, ordering, true, true, concurrency);
        if (newer || generation > 0) {
            handler("keyed, new", keyed, ordering, true, false, concurrency);
        }
        if (world.hasSeveralStores()) {
            handler("invoice", "keyed@billing", Ordering.PER_KEY, true, false, concurrency);
            handler("invoice batch", "keyed@billing", Ordering.PER_KEY, true, true, concurrency);
            handler("unordered invoice", "loose@billing", Ordering.NONE, true, false, concurrency);
        }
        relay = new Relay(
                new Relay.Options(name, true, concurrency, Duration.ofSeconds(1), world.lease, 5),
                new HandlerRegistry(handlers),
                new Relay.Parts(
                        remote(LeaseProvider.class, world.leases, world.database),
                        this,
                        this::execute,
                        new Clock(),
                        world.random,
                        id -> {}));
        listStores();
        store = stores.get(StoreId.DEFAULT);
    }

    static boolean runsInBilling(Handler handler) {
        return handler.queue().endsWith("@billing");
    }

    /** Starts the stores that are new, and closes the tenants that have gone. A tenant returns only once it is closed. */
    void listStores() {
        stores.keySet().stream().filter(world.unlisted::contains).forEach(closing::add);
        for (SimulatedDatabase database : world.databases.values()) {
            StoreId id = database.id;
            if (closing.contains(id) && stores.get(id).close()) {
                stores.remove(id);
                started.remove(id);
                closing.remove(id);
            }
            if (!world.unlisted.contains(id) && !closing.contains(id) && !started.contains(id)) {
                stores.computeIfAbsent(id, unused -> add(database)).start();
                started.add(id);
            }
        }
    }

    private StoreRelay add(SimulatedDatabase database) {
        List<Handler> here =
                handlers.stream().map(handler -> asItRunsIn(database, handler)).toList();
        RowStore rows = remote(RowStore.class, database, database);
        return relay.add(new StoreRelay.Parts(database.id, here, rows, new Connection(database), this, new Clock()));
    }

    private Handler asItRunsIn(SimulatedDatabase database, Handler handler) {
        if (!runsInBilling(handler) || database.id.equals(Simulation.BILLING)) {
            return handler.with(new Invoker(database, handler));
        }
        var billing = new Connection(world.databases.get(Simulation.BILLING));
        return Forwarder.inPlaceOf(
                handler,
                new Forwarder.Target(Simulation.BILLING, () -> billing, hints -> stores.get(Simulation.BILLING)
                        .committed(hints)),
                new Clock());
    }

    private final class Invoker implements HandlerInvoker {
        private final SimulatedDatabase database;
        private final Handler handler;

        Invoker(SimulatedDatabase database, Handler handler) {
            this.database = database;
            this.handler = handler;
        }

        @Override
        public void invoke(List<Row> rows, Consumer<Runnable> caller) {
            caller.accept(() -> handle(database, handler, rows, List.of()));
        }

        /** Now and then it declines, or lets no other event follow. */
        @Override
        public boolean share(Consumer<SharedCalls> group) {
            if (world.random.nextInt(20) == 0) {
                return false;
            }
            var earlier = new ArrayList<Row>();
            group.accept(new SharedCalls() {
                @Override
                public boolean invoke(Row row, Consumer<Runnable> caller) {
                    world.guarantees.calledInGroup(SimulatedNode.this, row);
                    caller.accept(() -> handle(database, handler, List.of(row), earlier));
                    earlier.add(row);
                    return world.random.nextInt(20) > 0;
                }

                @Override
                public void end(List<Row> rows, Runnable ending) {
                    ending.run();
                }

                @Override
                public void committed(List<Row> rows) {
                    world.guarantees.shared += rows.size() - 1;
                }
            });
            return true;
        }
    }

    /** The jobs that run in all of its stores. */
    int running() {
        return List.copyOf(stores.values()).stream()
                .mapToInt(each -> each.status().running())
                .sum();
    }

    private void handler(
            String name, String queue, Ordering ordering, boolean transactional, boolean batches, int concurrency) {
        var retry = new RetryPolicy(RetryPolicy.ENDLESS, 3, Duration.ofMillis(50), Duration.ofMillis(400));
        HandlerInvoker inNoStore = (rows, caller) -> {};
        handlers.add(new Handler(
                name,
                Set.of(name),
                queue,
                ordering,
                transactional,
                batches,
                concurrency,
                5,
                transactional && !batches && !world.pacing.apply(queue).hasRate() ? world.eventsPerTransaction : 1,
                retry,
                world.handlerTimeout,
                world.pacing.apply(queue),
                inNoStore));
    }

    /** A thread may die with the task, or fail to take it. */
    private void execute(Runnable task) {
        mayRunOutOfMemory();
        tasks.add(() -> {
            mayRunOutOfMemory();
            task.run();
        });
    }

    private void mayRunOutOfMemory() {
        if (stepsToError > 0 && --stepsToError == 0) {
            hadError = true;
            throw new OutOfMemoryError("planned");
        }
    }

    /** The relay looks at the clock everywhere, also under its lock. */
    private final class Clock implements Time {
        @Override
        public long nanos() {
            mayRunOutOfMemory();
            return world.nanos();
        }

        @Override
        public long millis() {
            mayRunOutOfMemory();
            return world.millis();
        }

        @Override
        public void calibrate(long databaseMillis, long askedAt) {}

        @Override
        public void linger(long duration) {}
    }

    void crash() {
        dead = true;
        transactions.forEach(transaction -> transaction.end(false));
    }

    private void handle(SimulatedDatabase database, Handler handler, List<Row> rows, List<Row> earlierInGroup) {
        requireAlive();
        world.guarantees.paced(handler, world.nanos());
        Runnable ended = world.guarantees.called(this, database.id, rows, earlierInGroup, world.millis());
        try {
            duringCall.accept(rows.get(0));
            world.meanwhile(this, true);
        } finally {
            ended.run();
        }
        requireAlive();
        rows.forEach(row -> mayChangeOwnRow(database, row));
        Runnable write = () -> rows.forEach(world.guarantees::wrote);
        if (database.current == null) {
            write.run();
        } else {
            database.current.changes.add(write);
        }
        int dice = world.troubled ? world.random.nextInt(40) : -1;
        switch (dice) {
            case 0 -> throw failed(new PermanentFailure("planned"));
            case 1 -> throw failed(new RetryLater(Duration.ofMillis(200)));
            case 2, 3, 4, 5 -> throw failed(new Guarantees.Planned());
            case 6 -> throw failed(new OutOfMemoryError("planned"));
            case 7 -> throw failed(RetryLater.thisEvent(Duration.ofMillis(300)));
            default -> {}
        }
    }

    private void mayChangeOwnRow(SimulatedDatabase database, Row row) {
        Guarantees.Event event = world.guarantees.of(row);
        if (event.changesItself && event.calls <= CALLS_THAT_CHANGE_THEIR_ROW) {
            if (database.current == null) {
                database.retryNow(row.id());
            } else {
                database.current.setAside.add(row.id());
            }
        }
    }

    private static HandlerInvoker.Failed failed(Throwable cause) {
        return new HandlerInvoker.Failed(cause, DeadLetter.Reason.HANDLER_FAILED, false);
    }

    /** Anything may happen while a request or its answer is on the way. */
    private <T> T remote(Class<T> type, T target, SimulatedDatabase database) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("readsManyQueuesAtOnce")) {
                        return world.readsManyQueuesAtOnce;
                    }
                    beforeStatement.accept(method.getName());
                    travel(database);
                    try {
                        Object answer = method.invoke(target, arguments);
                        travel(database);
                        return answer;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private void travel(SimulatedDatabase database) {
        requireAlive();
        boolean answered = world.meanwhile(this, false);
        requireAlive();
        if (!answered || world.nanos() < Math.max(cutOffUntil, database.downUntil)) {
            throw unreachable;
        }
    }

    private void requireAlive() {
        if (dead) {
            throw unreachable;
        }
    }

    /** This node's transactions on one database. */
    private final class Connection implements Transactions, Arrivals {
        private final SimulatedDatabase database;

        Connection(SimulatedDatabase database) {
            this.database = database;
        }

        @Override
        public <T> T inNew(Duration timeout, Supplier<T> work) {
            var transaction = database.new Transaction();
            transactions.add(transaction);
            database.current = transaction;
            try {
                T result = work.get();
                try {
                    travel(database);
                    transaction.end(true);
                    travel(database);
                } catch (StoreException e) {
                    throw new CommitFailed(e);
                }
                return result;
            } finally {
                transaction.end(false);
                transactions.remove(transaction);
                database.current = null;
            }
        }

        @Override
        public boolean isActive() {
            return database.current != null;
        }

        @Override
        public boolean isDoomed() {
            return false;
        }

        @Override
        public Set<Hint> receive(List<Arrival> arrivals, Runnable beforeCommit) {
            return inNew(TIMEOUT, () -> {
                beforeStatement.accept("receive");
                travel(database);
                Set<Hint> hints = database.receive(arrivals);
                beforeCommit.run();
                return hints;
            });
        }

        /** No schedule lasts as long as a receipt is kept. */
        @Override
        public void release(List<String> receipts) {
            travel(database);
        }
    }

    @Override
    public void send(String message) {
        world.broadcast(message);
    }

    @Override
    public Subscription listen(Consumer<String> listener) {
        receiver = listener;
        return () -> receiver = null;
    }

    @Override
    public void dispatched(String queue, int count) {}

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {}

    @Override
    public void deadLettering(DeadLettered letter, String context) {}
}
