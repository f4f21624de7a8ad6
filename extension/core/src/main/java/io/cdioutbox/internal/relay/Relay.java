package io.cdioutbox.internal.relay;

import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.NodeLease;
import io.cdioutbox.internal.relay.cluster.StartupHandshake;
import io.cdioutbox.internal.relay.cluster.Wakeups;
import io.cdioutbox.internal.relay.schedule.ConcurrencyLimiter;
import io.cdioutbox.internal.relay.schedule.Scheduler;
import io.cdioutbox.internal.relay.schedule.WorkPlanner;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Delivers stored rows to their handlers, as one node of a cluster. Its stores share one lease, one lock and one set of
 * slots. It has no thread of its own: it acts when it is called, and hands all that may block to its executor. Any
 * thread may call it.
 */
public final class Relay {
    private static final System.Logger LOG = System.getLogger(Relay.class.getName());

    /**
     * This node's settings.
     *
     * @param node its identity, random for each start
     * @param worker false if it delivers only on {@link StoreRelay#dispatch}
     * @param payloadBudget no further large payload starts once the running ones have this many characters
     */
    public record Options(
            String node,
            boolean worker,
            int concurrency,
            Duration pollInterval,
            Duration leaseDuration,
            long payloadBudget) {}

    /**
     * What the relay works with.
     *
     * @param executor must start each task without waiting for another to end
     * @param time only its monotonic clock is used
     * @param unknownStore is called when another node has committed in a store that has not started here
     */
    public record Parts(
            LeaseProvider leases,
            WakeSignal wakeSignal,
            Executor executor,
            Time time,
            RandomGenerator random,
            Consumer<StoreId> unknownStore) {}

    final Options options;
    final LeaseGuard guard;
    final NodeLease lease;
    final Scheduler scheduler;
    final Wakeups wakeups;
    final Heartbeat heartbeat;
    private final Parts parts;
    private final StartupHandshake handshake;
    /** The stores that have started. Sorted, so that a simulation meets them in the same order each time. */
    private final Map<StoreId, StoreRelay> stores =
            new ConcurrentSkipListMap<>(Comparator.comparing(StoreId::tenant).thenComparing(StoreId::name));

    public Relay(Options options, HandlerRegistry handlers, Parts parts) {
        this.options = options;
        this.parts = parts;
        Time time = parts.time();
        guard = new LeaseGuard(time);
        lease = new NodeLease(options.node(), options.leaseDuration(), parts.leases(), time, guard);
        handshake = new StartupHandshake(handlers, lease, guard, time);
        var limiter = new ConcurrencyLimiter(options.concurrency(), options.payloadBudget());
        scheduler = new Scheduler(new WorkPlanner(options.node(), time, guard, limiter), parts.executor(), time);
        var receiver = new Wakeups.Receiver(
                (id, hints) -> withStore(id, store -> store.hint(hints)),
                this::pollAll,
                id -> withStore(id, StoreRelay::reread));
        wakeups = new Wakeups(options.node(), parts.wakeSignal(), parts.executor(), time, receiver);
        heartbeat = new Heartbeat(options.worker(), handlers, lease, guard, stores.values(), scheduler, wakeups);
    }

    /** Adds a store, which does nothing until it is started. One of them must be the default store. */
    public StoreRelay add(StoreRelay.Parts store) {
        return new StoreRelay(this, store, parts.random());
    }

    /**
     * Publishes any handler that this version has moved to another queue, and waits until each live node has read that
     * or has lost its lease. Until then this node must not fire, or they could run a later event of the same key first.
     * Call it before that store starts. Once it has returned, further calls do nothing.
     */
    public void introduce(StoreRelay defaultStore) {
        handshake.complete(defaultStore.services.migrations());
    }

    /** Joins the cluster before the default store has started. The leases must be kept elsewhere. */
    public void join() {
        scheduler.startEarly(heartbeat.task);
    }

    /** The nodes for which {@link #introduce} is waiting. */
    public Set<String> awaitedNodes() {
        return handshake.awaited();
    }

    /** Checks the timers. Call it at each {@link Time#TICK}. It is short, and never blocks. */
    public void tick() {
        for (StoreId id : scheduler.tick()) {
            Optional.ofNullable(stores.get(id)).ifPresent(store -> store.poll.runSoon());
        }
        stores.values().forEach(store -> store.progress.tick());
    }

    /** Starts nothing more, and hands each shard over as soon as nothing of it is running. It never blocks. */
    public void beginToStop() {
        guard.stop();
        scheduler.change(WorkPlanner::cancelWork);
        beatNow();
    }

    /** While it is suspended, a node keeps its lease, starts nothing and hands its shards over. It never blocks. */
    public synchronized void setSuspended(boolean suspended) {
        if (guard.isSuspended() != suspended) {
            guard.setSuspended(suspended);
            LOG.log(
                    INFO,
                    suspended
                            ? "The server is suspended: the outbox starts no handler, and hands its work to other nodes"
                            : "The server has resumed, and the outbox delivers again");
            stores.values().forEach(StoreRelay::reread);
            beatNow();
        }
    }

    /** Whether the node has stopped and released its lease. */
    public boolean hasLeft() {
        return heartbeat.hasLeft();
    }

    /** Gives running handlers {@code grace} to finish, then interrupts them and waits as long again. */
    public void stop(Duration grace) throws InterruptedException {
        beginToStop();
        // Without the database there is no lease to release, and nothing to wait for once the handlers have returned.
        Predicate<WorkPlanner> done = planner -> hasLeft() || (!planner.hasRunningJobs() && heartbeat.isFailing());
        try {
            if (!scheduler.await(done, grace)) {
                scheduler.change(WorkPlanner::abortJobs);
                scheduler.await(done, grace);
            }
        } finally {
            scheduler.close();
            wakeups.connect(false, false);
        }
        scheduler.awaitTasks(Duration.ofSeconds(1));
    }

    void register(StoreRelay store) {
        stores.put(store.id(), store);
        store.services.migrations().published(lease.live());
    }

    void unregister(StoreRelay store) {
        stores.remove(store.id(), store);
    }

    void beatNow() {
        scheduler.runNow(heartbeat.task);
    }

    private void withStore(StoreId id, Consumer<StoreRelay> action) {
        Optional.ofNullable(stores.get(id))
                .ifPresentOrElse(action, () -> parts.unknownStore().accept(id));
    }

    /** The sender had too many hints to name their stores. There may be hundreds of tenants, so theirs wait a moment. */
    private void pollAll() {
        for (StoreRelay store : stores.values()) {
            if (store.id().tenant()) {
                store.poll.runSoon();
            } else {
                store.poll.runNow();
            }
        }
    }
}
