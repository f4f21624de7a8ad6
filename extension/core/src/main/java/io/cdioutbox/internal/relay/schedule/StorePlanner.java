package io.cdioutbox.internal.relay.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.delivery.Outcome;
import io.cdioutbox.internal.relay.delivery.UncountedCalls;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds the state of one store's queues, and makes their tasks. It is reached only in a callback of its {@link
 * StoreScheduler}, or from the {@link WorkPlanner}. The work of a task runs outside the lock, and so uses none of this
 * state.
 */
public final class StorePlanner {
    private static final long BETWEEN_REPORTS = SECONDS.toNanos(1);

    final StoreServices services;
    final Outage outage;
    /** The jobs that it has in the node's shared slots. */
    int sharedJobs;
    /** The characters of the large bodies in its running jobs. */
    long payloads;

    StoreReads reads;
    boolean started;
    boolean closed;

    private final WorkPlanner node;
    private final HandlerRegistry handlers;
    private final RowStore store;
    private final Time time;
    private final UncountedCalls uncounted;
    private final Map<String, QueueState> queues = new HashMap<>();
    private final List<DispatchTally> dispatches = new ArrayList<>();
    private int reports;
    private long hintedAt;
    /** Whether the last poll found no row and none has been hinted or run since. The ticks then skip its queues. */
    private boolean empty;
    /** Only a poll makes the queues again after a reset, and until then hints are dropped. */
    private boolean wasReset;

    private long clockReadInStep = -1;
    private long nowMillis;

    StorePlanner(StoreServices services, WorkPlanner node) {
        this.services = services;
        this.node = node;
        outage = services.outage();
        handlers = services.handlers();
        store = services.store();
        time = services.time();
        uncounted = services.uncounted();
        hintedAt = time.nanos();
        reads = new StoreReads(services, node);
        node.rates.storeAdded(services);
    }

    public void hint(Collection<Hint> hints) {
        hintedAt = time.nanos();
        empty = false;
        for (Hint hint : hints) {
            if (queues.containsKey(hint.queue())) {
                QueueState queue = activate(hint.queue());
                queue.hintedReads.hinted(hintedAt);
                queue.reader.hint(hint, queue.owned());
            }
        }
    }

    /** Applies what a poll found. If it is {@code urgent}, the occupied queues are scanned with no delay. */
    public void polled(RowStore.Summary summary, long askedAt, boolean urgent) {
        wasReset = false;
        services.withFormerQueues(handlers.queues()).forEach(this::activate);
        activateAll().forEach(queue -> queue.polled(summary, askedAt, urgent));
        empty = summary.occupied().isEmpty() && hintedAt - askedAt < 0;
    }

    public void setPaused(String queue, boolean paused) {
        activate(queue).holdUntil(paused ? RowStore.Summary.PAUSED : 0);
    }

    /** Drops the rows that wait in memory, so that they are read again. */
    public void forgetRows() {
        activateAll().forEach(queue -> queue.reader.forget());
    }

    /** For each queue, the handlers that this node lacks and has read a row for since the last call. */
    public Map<String, Set<String>> takeMissingHandlers() {
        return queues.values().stream()
                .collect(toMap(queue -> queue.name, queue -> queue.reader.takeMissingHandlers()));
    }

    public void beginDispatch(DispatchTally tally) {
        boolean hadShards = takesShards();
        dispatches.add(tally);
        if (!hadShards && takesShards()) {
            activateAll().forEach(node::applyOwnership);
        }
    }

    public void endDispatch(DispatchTally tally) {
        dispatches.remove(tally);
        if (!takesShards()) {
            activateAll().forEach(queue -> queue.own(Shards.NONE, Shards.NONE));
        }
    }

    /** Tenants share their shards. A node that is no worker must not serve them all because one has a dispatch. */
    private boolean takesShards() {
        return !closed && (services.worker() || !services.id().tenant() || !dispatches.isEmpty());
    }

    public Set<String> dispatchedQueues() {
        return dispatches.stream().flatMap(tally -> tally.queues().stream()).collect(toSet());
    }

    boolean isDispatching(String queue) {
        return !dispatches.isEmpty()
                && services.withFormerQueues(dispatchedQueues()).contains(queue);
    }

    /** The queues that the brake slows on this node. */
    public List<String> brakedQueues() {
        return queues.values().stream()
                .filter(queue -> queue.pacing.brake.isEngaged())
                .map(queue -> queue.name)
                .sorted()
                .toList();
    }

    public boolean anyQueueWaitsForPoll() {
        return queues.values().stream().anyMatch(QueueState::waitsForPoll);
    }

    /** Whether one of these queues has a rate, and waits because its turns could not be reserved. */
    public boolean cannotReserve(Collection<String> names) {
        return names.stream().map(queues::get).anyMatch(queue -> queue != null && queue.pacing.waitsForDefaultStore());
    }

    public boolean isIdle(Collection<String> names) {
        return reports == 0
                && names.stream()
                        .map(queues::get)
                        .noneMatch(queue -> queue != null
                                && ((node.active.contains(queue) && !queue.pacing.isBetweenTurns())
                                        || queue.waitsForPoll()));
    }

    public boolean isClosed() {
        return closed;
    }

    /** A call counts as long if its job started before {@code longSince}. */
    public QueueActivity activityIn(String name, long longSince) {
        Set<Long> longCalls = runningJobs().stream()
                .filter(job -> job.queue.equals(name) && job.startedAt - longSince < 0 && job.isInCall())
                .flatMap(job -> job.rows.stream())
                .map(Row::laneKey)
                .collect(toSet());
        QueueState queue = queues.get(name);
        boolean full = node.limiter.isAtCeiling() || node.limiter.roomForPayloads(this, node.stores.size()) <= 0;
        Shards owned = node.owned(QueueKeys.inLease(services.id(), name));
        return queue == null
                ? new QueueActivity(owned, 0, longCalls, full, false, false)
                : new QueueActivity(
                        owned,
                        queue.outcomes,
                        longCalls,
                        full,
                        queue.pacing.waitsForTurn(time.nanos()),
                        queue.pacing.cannotReserve());
    }

    List<Job> runningJobs() {
        return node.limiter.runningIn(this);
    }

    Collection<QueueState> queues() {
        return queues.values();
    }

    /** The store's clock, which is read once in each step of the planner. */
    long nowMillis() {
        if (clockReadInStep != node.step) {
            nowMillis = time.millis();
            clockReadInStep = node.step;
        }
        return nowMillis;
    }

    /** Lets its queues check their timers, and returns whether it needs a poll soon. */
    boolean tick() {
        if (!empty) {
            activateAll();
        }
        return wasReset || outage.isOngoing() || (!empty && anyQueueWaitsForPoll());
    }

    void own(String leaseKey, Shards shards, Shards leftByCrash) {
        QueueKeys.queueOf(leaseKey, services.id())
                .filter(name -> takesShards() && queues.containsKey(name))
                .ifPresent(name -> activate(name).own(shards, leftByCrash));
    }

    /** A queue that was paused before now has missed the changes of ownership. */
    void joinNode() {
        node.stores.add(this);
        if (takesShards()) {
            queues.values().forEach(node::applyOwnership);
        }
    }

    /** Starts nothing more. What is running may still be acknowledged. */
    void close() {
        closed = true;
        activateAll().forEach(queue -> queue.own(Shards.NONE, Shards.NONE));
    }

    /** Has the planner look at a queue, and returns it to be changed. The queue's state is created if need be. */
    private QueueState activate(String name) {
        QueueState queue = queues.get(name);
        if (queue == null) {
            queue = new QueueState(name, this, node.rates);
            queues.put(name, queue);
            empty = false;
            if (takesShards()) {
                node.applyOwnership(queue);
            }
        }
        node.active.add(queue);
        return queue;
    }

    /** Has the planner look at every queue, and returns them to be changed. */
    Collection<QueueState> activateAll() {
        node.active.addAll(queues.values());
        return queues.values();
    }

    void reset() {
        wasReset = true;
        queues.clear();
        sharedJobs = 0;
        payloads = 0;
        reads = new StoreReads(services, node);
        reports = 0;
    }

    Task jobTask(Job job, QueueState queue) {
        // A read may find a row that the last poll did not, and its backoff needs the ticks.
        empty = false;
        return new Task(outage, null, () -> services.delivery().run(job), failure -> {
            node.limiter.remove(job, queue);
            queue.endJob(job);
            countDelivered(queue, job.delivered);
            uncounted.delivered(job.delivered);
            if (!job.failures.isEmpty()) {
                dispatches.forEach(tally -> tally.failed(job.handler.queue(), job.failures));
            }
        });
    }

    void addAcknowledgement(List<Task> tasks, QueueState queue, boolean mayRead, long now) {
        if (queue.needsPoll()) {
            return;
        }
        boolean moreAreRead = queue.reader.isUnderWay() || (mayRead && queue.reader.followsCommits());
        List<Row> rows = queue.acknowledgements.takeDue(queue.hasReadyRows(), moreAreRead, now);
        if (rows.isEmpty()) {
            return;
        }
        tasks.add(Task.ofStatement(outage, "An acknowledgement", () -> acknowledge(rows), all -> {
            // Rows whose statement failed are kept for another try: dropping them would repeat their calls.
            Outcome outcome =
                    all == null ? new Outcome.Handled() : all ? new Outcome.Delivered() : new Outcome.Changed();
            queue.acknowledgements.returned(rows);
            rows.forEach(row -> queue.settle(row, outcome));
            countDelivered(queue, all == null ? List.of() : rows);
            uncounted.delivered(outcome instanceof Outcome.Delivered ? rows : List.of());
            if (all == null) {
                queue.storeFailed();
            }
        }));
    }

    /** Runs outside the lock. */
    private boolean acknowledge(List<Row> rows) {
        boolean all = store.acknowledge(rows);
        if (!all) {
            rows.forEach(row -> uncounted.add(requireNonNull(handlers.of(row)), row, UncountedCalls.Cause.CHANGED));
        }
        return all;
    }

    private void countDelivered(QueueState queue, List<Row> delivered) {
        queue.delivered(delivered);
        if (!delivered.isEmpty()) {
            services.migrations().noteProgress();
        }
        for (DispatchTally tally : dispatches) {
            delivered.forEach(
                    row -> tally.delivered(requireNonNull(handlers.of(row)).queue(), row));
        }
    }

    void addReport(List<Task> tasks, QueueState queue, boolean idle, long now) {
        int count = queue.unreported;
        if (count > 0 && !idle && now - queue.reportedAt < BETWEEN_REPORTS) {
            return;
        }
        queue.unreported = 0;
        queue.reportedAt = now;
        if (count > 0) {
            reports++;
            tasks.add(new Task(
                    outage,
                    "An observer of QueueDispatched",
                    () -> services.deliveryReports().accept(queue.name, count),
                    failure -> reports--));
        }
    }
}
