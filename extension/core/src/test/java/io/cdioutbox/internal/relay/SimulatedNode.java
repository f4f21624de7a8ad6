package io.cdioutbox.internal.relay;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Ordering;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A real relay, with handlers that fail at random and a connection at which the simulation can step in. */
final class SimulatedNode implements Transactions, Listener, WakeSignal {
    static final Duration LEASE = Duration.ofSeconds(2);
    private final StoreException unreachable = new StoreException(StoreException.Kind.UNREACHABLE, "Gone", null);

    final List<Handler> handlers = new ArrayList<>();
    final List<Runnable> tasks = new ArrayList<>();
    final Relay relay;
    Consumer<String> receiver;
    boolean dead;
    boolean frozen;
    long cutOffUntil;

    private final Simulation world;
    private final List<SimulatedDatabase.Transaction> transactions = new ArrayList<>();

    /**
     * Each generation files the keyed handlers in another way than the last. A newer version, as every later generation, has one handler more.
     */
    SimulatedNode(Simulation world, String name, int generation, boolean newer) {
        this.world = world;
        int concurrency = 1 + world.random.nextInt(4);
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
        relay = new Relay(
                new Relay.Options(name, true, concurrency, Duration.ofSeconds(1), LEASE),
                handlers,
                new Relay.Parts(
                        remote(Store.class, world.database),
                        this,
                        remote(LeaseProvider.class, world.leases),
                        this,
                        this,
                        tasks::add,
                        world,
                        world.random));
        relay.start();
    }

    private void handler(
            String name, String queue, Ordering ordering, boolean transactional, boolean batches, int concurrency) {
        var retry = new RetryPolicy(RetryPolicy.ENDLESS, 3, Duration.ofMillis(50), Duration.ofMillis(400));
        Recipient recipient = (rows, caller) -> caller.accept(() -> handle(rows));
        handlers.add(new Handler(
                name,
                Set.of(name),
                queue,
                ordering,
                transactional,
                batches,
                concurrency,
                5,
                retry,
                Duration.ofHours(1),
                recipient));
    }

    void crash() {
        dead = true;
        transactions.forEach(transaction -> transaction.end(false));
    }

    private void handle(List<Row> rows) {
        requireAlive();
        Runnable ended = world.promises.called(rows, world.millis());
        try {
            world.meanwhile(this, true);
        } finally {
            ended.run();
        }
        requireAlive();
        Runnable write = () -> rows.forEach(world.promises::wrote);
        if (world.database.current == null) {
            write.run();
        } else {
            world.database.current.changes.add(write);
        }
        int dice = world.troubled ? world.random.nextInt(40) : -1;
        switch (dice) {
            case 0 -> throw failed(new PermanentFailure("planned"));
            case 1 -> throw failed(new RetryLater(Duration.ofMillis(200)));
            case 2, 3, 4, 5 -> throw failed(new Promises.Planned());
            default -> {}
        }
    }

    private static Recipient.Failed failed(Throwable cause) {
        return new Recipient.Failed(cause, DeadLetter.Reason.HANDLER_FAILED, false);
    }

    /** Anything may happen while a request or its answer is on the way. */
    private <T> T remote(Class<T> type, T target) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    travel();
                    try {
                        Object answer = method.invoke(target, arguments);
                        travel();
                        return answer;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private void travel() {
        requireAlive();
        world.meanwhile(this, false);
        requireAlive();
        if (world.nanos() < cutOffUntil) {
            throw unreachable;
        }
    }

    private void requireAlive() {
        if (dead) {
            throw unreachable;
        }
    }

    @Override
    public <T> T inNew(Duration timeout, Supplier<T> work) {
        var transaction = world.database.new Transaction();
        transactions.add(transaction);
        world.database.current = transaction;
        try {
            T result = work.get();
            try {
                travel();
                transaction.end(true);
                travel();
            } catch (StoreException e) {
                throw new CommitFailed(e);
            }
            return result;
        } finally {
            transaction.end(false);
            transactions.remove(transaction);
            world.database.current = null;
        }
    }

    @Override
    public boolean isActive() {
        return world.database.current != null;
    }

    @Override
    public boolean isDoomed() {
        return false;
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
    public void burying(DeadLettered letter, String context) {}
}
