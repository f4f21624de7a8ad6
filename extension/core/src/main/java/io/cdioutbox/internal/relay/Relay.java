package io.cdioutbox.internal.relay;

import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.NodeLease;
import io.cdioutbox.internal.relay.cluster.QueueMigrations;
import io.cdioutbox.internal.relay.cluster.StartupHandshake;
import io.cdioutbox.internal.relay.cluster.Wakeups;
import io.cdioutbox.internal.relay.delivery.DeliveryExecutor;
import io.cdioutbox.internal.relay.delivery.FailedAttempts;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.delivery.UncountedCalls;
import io.cdioutbox.internal.relay.progress.ProgressWatch;
import io.cdioutbox.internal.relay.schedule.ConcurrencyLimiter;
import io.cdioutbox.internal.relay.schedule.PeriodicTask;
import io.cdioutbox.internal.relay.schedule.Scheduler;
import io.cdioutbox.internal.relay.schedule.WorkPlanner;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Delivers stored rows to their handlers, as one node of a cluster. It has no thread of its own: it acts when it is
 * called, and hands all that may block to its executor. Any thread may call it.
 */
public final class Relay {
    private static final System.Logger LOG = System.getLogger(Relay.class.getName());
    private static final Duration ONE_SECOND = Duration.ofSeconds(1);
    private static final Duration POLL_WHEN_ONLY_FIRING = Duration.ofMinutes(1);

    /**
     * This node's settings.
     *
     * @param node its identity, random for each start
     * @param worker false if it delivers only on {@link #dispatch}
     * @param payloadBudget no further large payload starts once the running ones have this many characters
     */
    public record Options(
            String node,
            boolean worker,
            int concurrency,
            Duration pollInterval,
            Duration leaseDuration,
            long payloadBudget) {}

    /** What the relay works with. The executor must start each task without waiting for another to end. */
    public record Parts(
            RowStore store,
            Transactions transactions,
            LeaseProvider leases,
            WakeSignal wakeSignal,
            RelayListener listener,
            Executor executor,
            Time time,
            RandomGenerator random) {}

    private final boolean worker;
    private final HandlerRegistry handlers;
    private final Outage outage = new Outage();
    private final LeaseGuard guard;
    private final NodeLease lease;
    private final StartupHandshake handshake;
    private final Scheduler scheduler;
    private final Poll poll;
    private final Wakeups wakeups;
    private final Heartbeat heartbeat;
    private final ProgressWatch progress;
    private final DispatchRunner dispatches;

    public Relay(Options options, Collection<Handler> handlerList, Parts parts) {
        RowStore store = parts.store();
        Time time = parts.time();
        RelayListener listener = parts.listener();
        worker = options.worker();
        handlers = new HandlerRegistry(handlerList);

        guard = new LeaseGuard(time);
        lease = new NodeLease(options.node(), options.leaseDuration(), parts.leases(), time, guard);
        var migrations = new QueueMigrations(handlers, store);
        handshake = new StartupHandshake(handlers, lease, migrations, guard, time);

        var uncounted = new UncountedCalls(time, parts.random(), outage);
        var failures = new FailedAttempts(store, parts.transactions(), time, parts.random(), listener);
        var delivery = new DeliveryExecutor(
                options.node(), store, parts.transactions(), time, guard, outage, migrations, failures, uncounted);
        var limiter = new ConcurrencyLimiter(options.concurrency(), options.payloadBudget());
        var planner = new WorkPlanner(
                handlers, store, time, guard, migrations, limiter, delivery, uncounted, listener::dispatched);
        scheduler = new Scheduler(planner, parts.executor(), time, outage);

        Duration pollInterval = worker ? options.pollInterval() : POLL_WHEN_ONLY_FIRING;
        poll = new Poll(pollInterval, store, time, handlers, migrations, scheduler, outage, listener, this::beatNow);
        wakeups = new Wakeups(
                options.node(),
                parts.wakeSignal(),
                parts.executor(),
                time,
                new Wakeups.Receiver(this::hint, poll::runNow, this::reread));
        heartbeat = new Heartbeat(worker, handlers, lease, guard, migrations, scheduler, poll, wakeups, listener);
        progress = new ProgressWatch(
                options.pollInterval(),
                poll::summaryNoOlderThan,
                store,
                time,
                handlers,
                migrations,
                lease,
                guard,
                scheduler,
                outage,
                uncounted);
        dispatches = new DispatchRunner(worker, time, guard, migrations, scheduler, outage, poll, heartbeat);
        scheduler.add(heartbeat.task, Duration.ZERO);
        scheduler.add(poll.task, Duration.ZERO);
    }

    /**
     * Publishes any handler that this version has moved to another queue, and waits until each live node has read that
     * or has lost its lease. Until then this node must not fire, or they could run a later event of the same key first.
     * Call it before {@link #start}. Once it has returned, further calls do nothing.
     */
    public void introduce() {
        handshake.complete();
    }

    /** The nodes for which {@link #introduce} is waiting. */
    public Set<String> awaitedNodes() {
        return handshake.awaited();
    }

    /** Joins the cluster. The store must be ready. */
    public void start() {
        progress.start();
        scheduler.start();
    }

    /** Runs {@code work} on one worker of the cluster at a time: after {@code delay}, and then at each interval. */
    public void repeat(Duration delay, Duration interval, Runnable work) {
        scheduler.add(new PeriodicTask(null, interval, true, work), delay);
    }

    /** Checks the timers. Call it at each {@link Time#TICK}. It is short, and never blocks. */
    public void tick() {
        if (outage.isOngoing() || scheduler.read(WorkPlanner::anyQueueWaitsForPoll)) {
            scheduler.runWithin(poll.task, ONE_SECOND);
        }
        scheduler.tick();
        progress.tick();
    }

    /** Call it after a commit on this node. It never blocks. */
    public void committed(Collection<Hint> hints) {
        hint(hints);
        wakeups.send(hints);
    }

    /** Call it after an operator has changed rows. Every node then reads the rows that it has in memory again. */
    public void rowsChanged() {
        reread();
        wakeups.sendRefresh();
    }

    /** Call it after an operator has paused or resumed a queue. */
    public void pauseChanged(String queue, boolean paused) {
        scheduler.change(planner -> planner.setPaused(queue, paused));
        rowsChanged();
    }

    /** The state of this node. It never blocks. It logs new stalls too, since the cause may be that no tick comes. */
    public NodeStatus status() {
        Scheduler.Load load = scheduler.load(progress.threshold);
        List<String> stalls = progress.reportStalls(load.overdue());
        return new NodeStatus(
                worker,
                guard.mayStartWork(),
                guard.isSuspended(),
                load.running(),
                load.atCeiling(),
                load.stuck(),
                stalls);
    }

    /** The live nodes, read now. */
    public List<Statistics.Node> nodes() {
        return lease.readAll().describe();
    }

    /** The names and aliases of the handlers that live nodes have, read now. */
    public Set<String> liveHandlers() {
        var names = new HashSet<>(lease.readAll().handlerNames());
        names.addAll(handlers.names());
        return names;
    }

    /** Delivers what is due in this node's share of the queues, and waits until that is done. */
    public List<DispatchResult> dispatch(Collection<String> queues) throws InterruptedException {
        return dispatches.run(queues);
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
            reread();
            beatNow();
        }
    }

    /** False once the node has begun to stop. Long work that was passed to {@link #repeat} should then return. */
    public boolean isRunning() {
        return !guard.isStopping();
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
        scheduler.awaitTasks(ONE_SECOND);
    }

    private void beatNow() {
        scheduler.runNow(heartbeat.task);
    }

    private void hint(Collection<Hint> hints) {
        scheduler.change(planner -> hints.forEach(planner::hint));
    }

    private void reread() {
        scheduler.change(WorkPlanner::forgetRows);
        poll.skipScanDelay();
        poll.runNow();
    }
}
