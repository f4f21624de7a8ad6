package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.relay.cluster.Wakeups;

import io.cdioutbox.internal.relay.cluster.LeaseGuard;

import io.cdioutbox.internal.relay.schedule.QueueState;

import io.cdioutbox.internal.relay.progress.ProgressWatch;

import io.cdioutbox.internal.relay.delivery.Outage;

import io.cdioutbox.internal.relay.cluster.NodeLease;

import io.cdioutbox.internal.relay.cluster.QueueMigrations;

import io.cdioutbox.internal.relay.delivery.Job;

import io.cdioutbox.internal.relay.cluster.StartupHandshake;

import io.cdioutbox.internal.relay.schedule.Scheduler;

import io.cdioutbox.internal.relay.schedule.DispatchTally;

import io.cdioutbox.internal.relay.schedule.Timer;

import io.cdioutbox.internal.relay.schedule.WorkPlanner;

import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.WakeSignal;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * Delivers stored rows to their handlers, as one node of a cluster. It has no thread of its own: it acts when it is
 * called, and hands all that may block to its executor. Any thread may call it.
 */
public final class Relay {
    private static final System.Logger LOG = System.getLogger(Relay.class.getName());

    /** How often {@link #tick()} should be called: the grain of every timer. */
    public static final Duration TICK = Duration.ofMillis(50);

    /** A queue with no rows and a name that no application can use. The owner of its first shard does the chores. */
    public static final String CHORES = "";

    private static final Duration ONE_SECOND = Duration.ofSeconds(1);
    private static final Duration POLL_WHEN_ONLY_FIRING = Duration.ofMinutes(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final Duration HANDOVER = Duration.ofSeconds(2);

    /**
     * This node's settings.
     *
     * @param node its identity, random for each start
     * @param worker false if it delivers only on {@link #dispatch}
     * @param payloadBudget the characters of running large payloads at which no further one starts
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
            Store store,
            Transactions transactions,
            LeaseProvider leases,
            WakeSignal wakeSignal,
            RelayListener listener,
            Executor executor,
            Time time,
            RandomGenerator random) {}

    private final Options options;
    private final Time time;
    private final HandlerRegistry handlers;
    private final Outage outage = new Outage();
    private final LeaseGuard tenure;
    private final QueueMigrations moves;
    private final WorkPlanner agenda;
    private final Scheduler dispatcher;
    private final NodeLease lease;
    private final Heartbeat heartbeat;
    private final StartupHandshake introduction;
    private final Poll poll;
    private final Wakeups wakeups;
    private final ProgressWatch progress;
    private final Timer beating;
    private final Timer polling;
    private final Duration beatInterval;
    private volatile boolean settled;
    private volatile long stallsLoggedAt;

    public Relay(Options options, Collection<Handler> handlerList, Parts parts) {
        this.options = options;
        time = parts.time();
        handlers = new HandlerRegistry(handlerList);
        tenure = new LeaseGuard(time);
        moves = new QueueMigrations(handlers, parts.store());
        agenda = new WorkPlanner(options, parts, handlers, tenure, outage, moves);
        dispatcher = new Scheduler(agenda, parts, outage, this::leads);
        lease = new NodeLease(options, parts, tenure);
        heartbeat = new Heartbeat(options, handlers, lease, tenure, moves, agenda, dispatcher, parts.listener());
        introduction = new StartupHandshake(heartbeat.termsBeforeStart(), lease, moves, tenure, time);
        poll = new Poll(parts, handlers, moves, agenda, dispatcher);
        wakeups = new Wakeups(options.node(), parts, new Wakeups.Reactions(this::hint, this::pollNow, this::reread));
        progress = new ProgressWatch(
                options,
                parts,
                new ProgressWatch.Sources(handlers, moves, agenda, dispatcher, poll, lease, tenure, outage));
        stallsLoggedAt = time.nanos();
        beatInterval = shorter(ONE_SECOND, options.leaseDuration().dividedBy(4));
        beating = new Timer("The heartbeat", beatInterval, false, time.nanos(), this::beat);
        polling = new Timer(
                "The poll",
                options.worker() ? options.pollInterval() : POLL_WHEN_ONLY_FIRING,
                false,
                time.nanos(),
                this::poll);
    }

    /**
     * Tells the live nodes of any handler that this version has moved to another queue, and waits until each has read that
     * or has lost its lease. Until then this node must not fire, or they could run a later event of the same key first.
     * Call it before {@link #start}; once it has returned, further calls do nothing.
     */
    public void introduce() {
        introduction.complete();
    }

    /** The nodes for which {@link #introduce} is waiting. */
    public Set<String> awaitedNodes() {
        return introduction.awaited();
    }

    /** Joins the cluster. The store must be ready. */
    public void start() {
        progress.restart();
        dispatcher.change(() -> {
            dispatcher.add(beating);
            dispatcher.add(polling);
            dispatcher.add(new Timer(
                    "The check of progress",
                    progress.interval,
                    false,
                    time.nanos() + ONE_SECOND.toNanos(),
                    progress::check));
        });
    }

    /** Has one worker of the cluster at a time run {@code work}, first after {@code delay} and then at each interval. */
    public void repeat(Duration delay, Duration interval, Runnable work) {
        dispatcher.change(() -> dispatcher.add(new Timer(null, interval, true, time.nanos() + delay.toNanos(), work)));
    }

    /** Looks at the timers. It is short, and never blocks. */
    public void tick() {
        dispatcher.change(() -> {
            if (outage.isOngoing() || agenda.anyIsResting()) {
                polling.dueBy(time.nanos() + ONE_SECOND.toNanos());
            }
        });
        dispatcher.tick();
        if (time.nanos() - stallsLoggedAt > ONE_SECOND.toNanos()) {
            stallsLoggedAt = time.nanos();
            progress.stalls();
        }
    }

    /** Tells of a commit on this node. It never blocks. */
    public void committed(Collection<Hint> hints) {
        hint(hints);
        wakeups.send(hints);
    }

    /** Tells that an operator has changed rows, so that what is in memory, here and elsewhere, is read again. */
    public void rowsChanged() {
        reread();
        wakeups.sendRefresh();
    }

    /** Tells that an operator has paused or resumed a queue. */
    public void pauseChanged(String queue, boolean paused) {
        dispatcher.change(() -> agenda.queue(queue).holdUntil(paused ? Store.Summary.PAUSED : 0));
        rowsChanged();
    }

    /** The state of this node. It never blocks. */
    public NodeStatus status() {
        List<Job> jobs = dispatcher.apply(() -> List.copyOf(agenda.slots.running()));
        List<String> stuck = jobs.stream()
                .filter(Job::isStuck)
                .map(job -> job.handler.name())
                .toList();
        boolean atCeiling = dispatcher.apply(agenda::shutsAQueueOut);
        return new NodeStatus(
                options.worker(),
                tenure.mayStartWork(),
                tenure.isSuspended(),
                jobs.size(),
                atCeiling,
                stuck,
                progress.stalls());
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
        var dispatch = new DispatchTally(queues, time.millis());
        dispatcher.change(() -> agenda.dispatches.add(dispatch));
        try {
            perform(polling);
            perform(beating);
            dispatcher.await(() -> settled, HANDOVER);
            poll.urge();
            perform(polling);
            var involved = new HashSet<>(queues);
            involved.addAll(moves.formerQueuesOf(queues));
            if (!awaitEnd(() -> agenda.isIdle(involved) || dispatch.isOvertaken(), involved)) {
                throw new IllegalStateException("The dispatch was cut short, since the outbox is stopping, is"
                        + " suspended, lost its database or has a stuck handler. What it did not deliver is kept.");
            }
            return dispatcher.apply(dispatch::results);
        } finally {
            dispatcher.change(() -> agenda.dispatches.remove(dispatch));
            if (!options.worker()) {
                // Waiting for the beat that gives the shards up keeps later commits from being delivered unasked.
                awaitRun(beating);
            }
        }
    }

    /** Starts nothing more, and hands each shard over as soon as nothing of it is running. It never blocks. */
    public void beginToStop() {
        tenure.stop();
        dispatcher.change(() -> agenda.queues().forEach(QueueState::withdraw));
        now(beating);
    }

    /** While it is suspended, a node keeps its lease, starts nothing and hands its shards over. It never blocks. */
    public synchronized void setSuspended(boolean suspended) {
        if (tenure.isSuspended() != suspended) {
            tenure.setSuspended(suspended);
            LOG.log(
                    INFO,
                    suspended
                            ? "The server is suspended: the outbox starts no handler, and hands its work to other nodes"
                            : "The server has resumed, and the outbox delivers again");
            reread();
            now(beating);
        }
    }

    /** False once the node has begun to stop, which a long chore should heed. */
    public boolean isRunning() {
        return !tenure.isStopping();
    }

    /** Whether the node has stopped and released its lease. */
    public boolean hasLeft() {
        return heartbeat.hasLeft();
    }

    /** Gives running handlers {@code grace} to finish, then interrupts them and waits as long again. */
    public void stop(Duration grace) throws InterruptedException {
        beginToStop();
        try {
            if (!dispatcher.await(this::isDone, grace)) {
                dispatcher.change(() -> agenda.slots.running().forEach(Job::abort));
                dispatcher.await(this::isDone, grace);
            }
        } finally {
            dispatcher.change(dispatcher::close);
            wakeups.connect(false, false);
        }
        dispatcher.await(dispatcher::isQuiet, ONE_SECOND);
    }

    /** With the database away there is no lease to release, and nothing to wait for once the handlers have returned. */
    private boolean isDone() {
        return hasLeft() || (agenda.slots.running().isEmpty() && beating.lastFailure() != null);
    }

    private void beat() {
        if (hasLeft()) {
            return;
        }
        Heartbeat.Beat beat = heartbeat.beat();
        boolean running = !tenure.isStopping();
        wakeups.connect(
                beat.others().hasWorker(),
                running && options.worker() && !beat.others().nodes().isEmpty());
        settled = beat.settled();
        if (beat.gained()) {
            poll.urge();
            pollNow();
        }
        if (!beat.settled()) {
            dispatcher.change(() -> beating.dueBy(time.nanos() + beatInterval.toNanos() / 5));
        }
    }

    private void poll() {
        boolean counted = poll.run();
        outage.polled();
        if (counted) {
            now(beating);
        }
    }

    private void pollNow() {
        now(polling);
    }

    private void hint(Collection<Hint> hints) {
        dispatcher.change(() -> hints.forEach(agenda::hint));
    }

    private void reread() {
        dispatcher.change(() -> agenda.queues().forEach(queue -> queue.reader.forget()));
        poll.urge();
        pollNow();
    }

    private long now(Timer chore) {
        return dispatcher.apply(() -> chore.dueBy(time.nanos()));
    }

    /** Waits for as long as the queues' calls are within their timeouts, and tells whether the end came. */
    private boolean awaitEnd(BooleanSupplier end, Set<String> queues) throws InterruptedException {
        while (!dispatcher.await(() -> end.getAsBoolean() || isStuck(), ONE_SECOND)) {
            if (dispatcher.apply(
                    () -> !dispatcher.overdue(LONGEST_WAIT, queues::contains).isEmpty())) {
                return false;
            }
        }
        return !dispatcher.apply(this::isStuck);
    }

    /** Waits for a run of the chore that begins after this call, and tells whether that has ended. */
    private boolean awaitRun(Timer chore) throws InterruptedException {
        long ticket = now(chore);
        return dispatcher.await(() -> chore.hasEnded(ticket) || tenure.isStopping(), LONGEST_WAIT);
    }

    private void perform(Timer chore) throws InterruptedException {
        if (!awaitRun(chore)) {
            throw new IllegalStateException(
                    "The outbox's storage has not answered for " + LONGEST_WAIT.toSeconds() + " s");
        }
        Optional<Throwable> failure = dispatcher.apply(() -> Optional.ofNullable(chore.lastFailure()));
        if (failure.isPresent()) {
            throw new IllegalStateException("The outbox cannot use its storage", failure.get());
        }
    }

    private boolean isStuck() {
        return !tenure.wantsWork() || (outage.isOngoing() && agenda.anyIsResting()) || beating.lastFailure() != null;
    }

    private boolean leads() {
        return tenure.mayStartWork() && agenda.owns(CHORES, 0);
    }

    private static Duration shorter(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }
}
