package io.cdioutbox.internal.relay.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;
import io.cdioutbox.internal.relay.cluster.QueueMigrations;
import io.cdioutbox.internal.relay.delivery.DeliveryExecutor;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.delivery.Outcome;
import io.cdioutbox.internal.relay.delivery.UncountedCalls;
import io.cdioutbox.internal.relay.read.Read;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds the state of this node's queues, decides what they do next, and turns that into tasks. Only the {@link
 * Scheduler} keeps a reference to it, and passes it to callbacks under its lock. The work of a task runs outside the
 * lock, and so uses none of this state.
 */
public final class WorkPlanner {
    private static final long MEMORY_FOR_ROWS = 24 << 20;
    private static final int READS_AT_ONCE = 4;
    private static final int ROWS_PER_PROMOTION = 500;
    private static final long LINGER = MILLISECONDS.toNanos(2);
    private static final long BETWEEN_REPORTS = SECONDS.toNanos(1);

    private final HandlerRegistry handlers;
    private final RowStore store;
    private final Time time;
    private final LeaseGuard guard;
    private final QueueMigrations migrations;
    private final ConcurrencyLimiter limiter;
    private final DeliveryExecutor delivery;
    private final UncountedCalls uncounted;
    private final ObjIntConsumer<String> deliveryReports;
    private final Map<String, QueueState> queues = new HashMap<>();
    private final List<DispatchTally> dispatches = new ArrayList<>();

    /** The queues that may have something to do. The one that started a job longest ago comes first. */
    private final Set<QueueState> active = new LinkedHashSet<>();

    private int reads;
    private int reports;

    /** {@code deliveryReports} is called, outside the lock, with a queue and the number of events newly delivered. */
    public WorkPlanner(
            HandlerRegistry handlers,
            RowStore store,
            Time time,
            LeaseGuard guard,
            QueueMigrations migrations,
            ConcurrencyLimiter limiter,
            DeliveryExecutor delivery,
            UncountedCalls uncounted,
            ObjIntConsumer<String> deliveryReports) {
        this.handlers = handlers;
        this.store = store;
        this.time = time;
        this.guard = guard;
        this.migrations = migrations;
        this.limiter = limiter;
        this.delivery = delivery;
        this.uncounted = uncounted;
        this.deliveryReports = deliveryReports;
    }

    public void hint(Hint hint) {
        if (queues.containsKey(hint.queue())) {
            QueueState queue = activate(hint.queue());
            queue.reader.hint(hint, queue.owned());
        }
    }

    /** Applies what a poll found. If it is {@code urgent}, the occupied queues are scanned with no delay. */
    public void polled(RowStore.Summary summary, long askedAt, boolean urgent) {
        handlers.queues().forEach(this::activate);
        activateAll().forEach(queue -> queue.polled(summary, askedAt, urgent));
    }

    public void setPaused(String queue, boolean paused) {
        activate(queue).holdUntil(paused ? RowStore.Summary.PAUSED : 0);
    }

    /** Drops the rows that wait in memory, so that they are read again. */
    public void forgetRows() {
        activateAll().forEach(queue -> queue.reader.forget());
    }

    /** Drops the rows that wait in memory, and has the running jobs start no further call. */
    public void cancelWork() {
        activateAll().forEach(QueueState::cancelWork);
    }

    /** Interrupts the running handlers. */
    public void abortJobs() {
        runningJobs().forEach(Job::abort);
    }

    /** For each queue, the handlers that this node lacks and has read a row for since the last call. */
    public Map<String, Set<String>> takeMissingHandlers() {
        return activateAll().stream().collect(toMap(queue -> queue.name, queue -> queue.reader.takeMissingHandlers()));
    }

    public void beginDispatch(DispatchTally tally) {
        dispatches.add(tally);
    }

    public void endDispatch(DispatchTally tally) {
        dispatches.remove(tally);
    }

    public Set<String> dispatchedQueues() {
        return dispatches.stream().flatMap(tally -> tally.queues().stream()).collect(toSet());
    }

    public boolean anyQueueWaitsForPoll() {
        return queues.values().stream().anyMatch(QueueState::waitsForPoll);
    }

    public boolean isIdle(Collection<String> names) {
        return reports == 0
                && names.stream()
                        .map(queues::get)
                        .noneMatch(queue -> queue != null && (active.contains(queue) || queue.waitsForPoll()));
    }

    public boolean hasRunningJobs() {
        return !runningJobs().isEmpty();
    }

    /** A call counts as long if its job started before {@code longSince}. */
    public QueueActivity activityIn(String name, long longSince) {
        Set<Long> longCalls = runningJobs().stream()
                .filter(job -> job.queue.equals(name) && job.startedAt - longSince < 0 && job.isInCall())
                .flatMap(job -> job.rows.stream())
                .map(Row::laneKey)
                .collect(toSet());
        QueueState queue = queues.get(name);
        boolean full = limiter.isAtCeiling() || limiter.roomForPayloads() <= 0;
        return new QueueActivity(owned(name), queue == null ? 0 : queue.outcomes, longCalls, full);
    }

    Collection<Job> runningJobs() {
        return limiter.running();
    }

    Shards owned(String name) {
        QueueState queue = queues.get(name);
        return queue == null ? Shards.NONE : queue.owned();
    }

    Shards slowShards(QueueState queue) {
        return limiter.slowShards(queue, time.nanos());
    }

    boolean mayRunExclusiveTasks() {
        return guard.mayStartWork() && owned(NodeAdvertisement.EXCLUSIVE_TASKS).has(0);
    }

    /** Whether slow calls have taken the last slot, while a queue has events ready and no call at all. */
    boolean isStarvingAQueue() {
        return limiter.isAtCeiling() && active.stream().anyMatch(queue -> queue.running == 0 && queue.hasReadyRows());
    }

    /** Has {@link #addDue} look at a queue, and returns it to be changed. The queue's state is created if need be. */
    QueueState activate(String name) {
        QueueState queue = queues.computeIfAbsent(
                name, unused -> new QueueState(name, migrations.handlersWithRowsIn(name), handlers, time, uncounted));
        active.add(queue);
        return queue;
    }

    /** Has {@link #addDue} look at every queue, and returns them to be changed. */
    Collection<QueueState> activateAll() {
        active.addAll(queues.values());
        return queues.values();
    }

    /** Starts again as a node that owns nothing until its next heartbeat. None of its tasks may be under way. */
    void reset() {
        queues.clear();
        active.clear();
        limiter.clear();
        reads = 0;
        reports = 0;
    }

    /** Adds every task that may start now. Jobs come first, since a worker that asks runs the first task itself. */
    void addDue(List<Task> tasks) {
        if (active.isEmpty()) {
            return;
        }
        long now = time.nanos();
        long nowMillis = time.millis();
        boolean mayStart = guard.mayStartWork();
        if (mayStart) {
            addJobs(tasks, now, nowMillis);
        }
        long footprint = 0;
        for (QueueState queue : active) {
            footprint += queue.buffer.footprint();
        }
        for (Iterator<QueueState> it = active.iterator(); it.hasNext(); ) {
            QueueState queue = it.next();
            if (mayStart && queue.isOpen(nowMillis)) {
                queue.releaseYielding(now, nowMillis);
                addStoreWork(tasks, queue, footprint > MEMORY_FOR_ROWS, now, nowMillis);
            }
            addAcknowledgement(tasks, queue, now);
            boolean idle = !queue.findWork(now, nowMillis);
            addReport(tasks, queue, idle, now);
            if (idle) {
                it.remove();
            }
        }
        if (migrations.any() && active.stream().noneMatch(QueueState::hasRows) && migrations.takeProgress()) {
            activateAll().forEach(QueueState::retryDeferred);
            addDue(tasks);
        }
    }

    private void addJobs(List<Task> tasks, long now, long nowMillis) {
        var cannotStart = new ArrayList<QueueState>(0);
        for (QueueState queue; (queue = nextInTurn(cannotStart, now, nowMillis)) != null; ) {
            Job job = queue.beginJob(limiter.crashRetryIsRunning(now), limiter.roomForPayloads(), now);
            if (job == null) {
                cannotStart.add(queue);
                continue;
            }
            limiter.add(job, queue);
            if (active.size() > 1) {
                active.remove(queue);
                active.add(queue);
            }
            tasks.add(jobTask(job, queue));
        }
    }

    /** Of the queues that could start a job, the one that has the fewest running. */
    private @Nullable QueueState nextInTurn(List<QueueState> cannotStart, long now, long nowMillis) {
        int competing = 0;
        for (QueueState queue : active) {
            competing += queue.hasRows() ? 1 : 0;
        }
        QueueState next = null;
        for (QueueState queue : active) {
            if (queue.hasReadyRows()
                    && (next == null || queue.running < next.running)
                    && queue.isOpen(nowMillis)
                    && !cannotStart.contains(queue)
                    && limiter.hasRoomFor(queue, competing, now)) {
                next = queue;
            }
        }
        return next;
    }

    private Task jobTask(Job job, QueueState queue) {
        return new Task(null, () -> delivery.run(job), failure -> {
            limiter.remove(job, queue);
            queue.endJob(job);
            countDelivered(queue, job.delivered);
            uncounted.delivered(job.delivered);
            if (!job.failures.isEmpty()) {
                dispatches.forEach(tally -> tally.failed(job.handler.queue(), job.failures));
            }
        });
    }

    private void addAcknowledgement(List<Task> tasks, QueueState queue, long now) {
        if (queue.needsPoll()) {
            return;
        }
        List<Row> rows = queue.acknowledgements.takeDue(queue.hasReadyRows(), queue.reader.isUnderWay(), now);
        if (rows.isEmpty()) {
            return;
        }
        tasks.add(storeTask("An acknowledgement", queue, () -> acknowledge(rows), all -> {
            // Rows whose statement failed are kept for another try: dropping them would repeat their calls.
            Outcome outcome =
                    all == null ? new Outcome.Handled() : all ? new Outcome.Delivered() : new Outcome.Changed();
            queue.acknowledgements.returned(rows);
            rows.forEach(row -> queue.settle(row, outcome));
            countDelivered(queue, all == null ? List.of() : rows);
            uncounted.delivered(outcome instanceof Outcome.Delivered ? rows : List.of());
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

    private void addStoreWork(List<Task> tasks, QueueState queue, boolean memoryIsShort, long now, long nowMillis) {
        if (queue.reader.beginLinger()) {
            tasks.add(new Task("A worker thread", () -> time.linger(LINGER), failure -> queue.reader.endLinger()));
        }
        Read read = reads < READS_AT_ONCE ? queue.beginRead(memoryIsShort, now, nowMillis) : null;
        if (read != null) {
            reads++;
            tasks.add(storeTask("A read", queue, () -> read.fetch(store, queue.name), page -> {
                reads--;
                queue.reader.endRead(read, page, time.nanos() - now);
            }));
        }
        if (reads < READS_AT_ONCE && queue.reader.beginPromotion(nowMillis)) {
            reads++;
            tasks.add(storeTask(
                    "A move of due events",
                    queue,
                    () -> store.promote(queue.name, nowMillis, ROWS_PER_PROMOTION),
                    done -> {
                        reads--;
                        queue.reader.endPromotion(done == null ? new RowStore.Promotion(0, 0) : done);
                    }));
        }
    }

    /** A task that runs one statement. {@code ending} gets its result, or null if it failed. */
    private <T> Task storeTask(
            String description, QueueState queue, Supplier<T> statement, Consumer<@Nullable T> ending) {
        var result = new AtomicReference<T>();
        return new Task(description, () -> result.set(statement.get()), failure -> {
            ending.accept(result.get());
            if (failure != null) {
                queue.storeFailed();
            }
        });
    }

    private void countDelivered(QueueState queue, List<Row> delivered) {
        queue.delivered(delivered);
        if (!delivered.isEmpty()) {
            migrations.noteProgress();
        }
        for (DispatchTally tally : dispatches) {
            delivered.forEach(
                    row -> tally.delivered(requireNonNull(handlers.of(row)).queue(), row));
        }
    }

    private void addReport(List<Task> tasks, QueueState queue, boolean idle, long now) {
        int count = queue.unreported;
        if (count > 0 && !idle && now - queue.reportedAt < BETWEEN_REPORTS) {
            return;
        }
        queue.unreported = 0;
        queue.reportedAt = now;
        if (count > 0) {
            reports++;
            tasks.add(new Task(
                    "An observer of QueueDispatched",
                    () -> deliveryReports.accept(queue.name, count),
                    failure -> reports--));
        }
    }
}
