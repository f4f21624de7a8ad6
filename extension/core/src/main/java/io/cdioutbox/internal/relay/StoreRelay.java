package io.cdioutbox.internal.relay;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.ClusterView;
import io.cdioutbox.internal.relay.cluster.QueueMigrations;
import io.cdioutbox.internal.relay.delivery.DeliveryExecutor;
import io.cdioutbox.internal.relay.delivery.FailedAttempts;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.delivery.UncountedCalls;
import io.cdioutbox.internal.relay.progress.ProgressWatch;
import io.cdioutbox.internal.relay.schedule.PeriodicTask;
import io.cdioutbox.internal.relay.schedule.StorePlanner;
import io.cdioutbox.internal.relay.schedule.StoreScheduler;
import io.cdioutbox.internal.relay.schedule.StoreServices;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/** The part of the {@link Relay} that delivers from one store. Any thread may call it. */
public final class StoreRelay {
    private static final Duration POLL_WHEN_ONLY_FIRING = Duration.ofMinutes(1);

    /**
     * What the relay needs of a store.
     *
     * @param handlers as they run in this store
     * @param time the store's own clock
     */
    public record Parts(
            StoreId id,
            Collection<Handler> handlers,
            RowStore store,
            Transactions transactions,
            RelayListener listener,
            Time time) {}

    final StoreServices services;
    final StoreScheduler scheduler;
    final RelayListener listener;
    final Poll poll;
    final ProgressWatch progress;
    private final Relay node;
    private final DispatchRunner dispatches;
    private volatile boolean closed;

    StoreRelay(Relay node, Parts parts, RandomGenerator random) {
        this.node = node;
        Relay.Options options = node.options;
        RowStore store = parts.store();
        Time time = parts.time();
        listener = parts.listener();
        var handlers = new HandlerRegistry(parts.handlers());
        var outage = new Outage(parts.id());
        var migrations = new QueueMigrations(handlers, store);
        var uncounted = new UncountedCalls(time, random, outage, listener);
        var failures = new FailedAttempts(parts.id(), store, parts.transactions(), time, random, listener);
        var delivery = new DeliveryExecutor(
                options.node(), store, parts.transactions(), time, node.guard, outage, migrations, failures, uncounted);
        services = new StoreServices(
                parts.id(),
                options.worker(),
                handlers,
                store,
                time,
                outage,
                migrations,
                uncounted,
                delivery,
                listener::dispatched);
        scheduler = node.scheduler.add(services);

        Duration pollInterval = options.worker() ? options.pollInterval() : POLL_WHEN_ONLY_FIRING;
        poll = new Poll(pollInterval, services, scheduler, listener, node::beatNow);
        progress = new ProgressWatch(
                options.pollInterval(), poll::summaryNoOlderThan, services, node.lease, node.guard, scheduler);
        dispatches = new DispatchRunner(options.worker(), services, node.guard, scheduler, poll, node.heartbeat);
        if (parts.id().isDefault()) {
            // The leases are usually in this store, so a heartbeat that fails counts as its outage.
            scheduler.add(node.heartbeat.task, Duration.ZERO);
        }
        scheduler.add(poll.task, Duration.ZERO);
    }

    public StoreId id() {
        return services.id();
    }

    /** Begins to deliver. The store must be ready. Starting the default store also joins the cluster. */
    public void start() {
        node.register(this);
        progress.start();
        scheduler.start();
        node.beatNow();
    }

    /** Starts nothing more, for good. Returns true once nothing of this store runs: call it until it does. */
    public boolean close() {
        closed = true;
        node.unregister(this);
        return scheduler.close();
    }

    /** False once the store or the node has begun to stop. Long work that was passed to {@link #repeat} should then return. */
    public boolean isRunning() {
        return !closed && !node.guard.isStopping();
    }

    /**
     * Runs {@code work} on one worker of the cluster at a time: after {@code delay}, and then at each interval. Running
     * the result has the next run begin as soon as it can.
     */
    public Runnable repeat(Duration delay, Duration interval, Runnable work) {
        var task = new PeriodicTask(null, interval, true, work);
        scheduler.add(task, delay);
        return () -> scheduler.node.runNow(task);
    }

    /** Call it after a commit on this node. It never blocks. */
    public void committed(Collection<Hint> hints) {
        hint(hints);
        node.wakeups.send(id(), hints);
    }

    /** Call it after an operator has changed rows. Every node then reads the rows that it has in memory again. */
    public void rowsChanged() {
        reread();
        node.wakeups.sendRefresh(id());
    }

    /** Call it after an operator has paused or resumed a queue. */
    public void pauseChanged(String queue, boolean paused) {
        scheduler.change(planner -> planner.setPaused(queue, paused));
        rowsChanged();
    }

    /** The state of this node in this store. It never blocks. It logs new stalls too, since the cause may be that no tick comes. */
    public NodeStatus status() {
        StoreScheduler.Load load = scheduler.load(progress.threshold);
        List<String> stalls = progress.reportStalls(load.overdue());
        return new NodeStatus(
                node.options.worker(),
                node.guard.mayStartWork(),
                node.guard.isSuspended(),
                load.running(),
                load.atCeiling(),
                load.stuck(),
                stalls,
                scheduler.read(StorePlanner::brakedQueues));
    }

    /** The live nodes, with their shares of this store's queues. */
    public List<Statistics.Node> nodes() {
        return liveNodes().describe(id());
    }

    /** The names and aliases of the handlers that live nodes have. */
    public Set<String> liveHandlers() {
        var names = new HashSet<>(liveNodes().handlerNames());
        names.addAll(services.handlers().names());
        return names;
    }

    /** Whether a node of release 1.0.0 was live at the last heartbeat. It costs no statement. */
    public boolean runsBesideFirstRelease() {
        return node.lease.seesFirstRelease();
    }

    /** The caller may have a transaction on this store, which the default store's lease table could not join. */
    private ClusterView liveNodes() {
        return id().isDefault() ? node.lease.readAll() : node.lease.lastKnown();
    }

    /** It never blocks, and costs no statement. */
    public PollStatus pollStatus() {
        return poll.status();
    }

    /** What the last poll found, or a new summary if that is older than {@code age}. */
    public RowStore.Summary summaryNoOlderThan(Duration age) {
        return poll.summaryNoOlderThan(age);
    }

    /** Delivers what is due in this node's share of the queues, and waits until that is done. */
    public List<DispatchResult> dispatch(Collection<String> queues) throws InterruptedException {
        return dispatches.run(queues);
    }

    void hint(Collection<Hint> hints) {
        scheduler.change(planner -> planner.hint(hints));
    }

    void reread() {
        scheduler.change(StorePlanner::forgetRows);
        scanNow();
    }

    void scanNow() {
        poll.skipScanDelay();
        poll.runNow();
    }
}
