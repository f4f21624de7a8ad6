package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.delivery.UncountedCalls;

import io.cdioutbox.internal.relay.cluster.LeaseGuard;

import io.cdioutbox.internal.relay.Relay;

import io.cdioutbox.internal.relay.read.Read;

import io.cdioutbox.internal.relay.delivery.Outcome;

import io.cdioutbox.internal.relay.delivery.Outage;

import io.cdioutbox.internal.relay.cluster.QueueMigrations;

import io.cdioutbox.internal.relay.delivery.Job;

import io.cdioutbox.internal.relay.delivery.DeliveryExecutor;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Store;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides what this node's queues do next, and turns it into tasks. Guarded by the dispatcher's lock, apart from the
 * bodies of those tasks, which touch only the store and what they were given.
 */
public final class WorkPlanner {
    private static final long MEMORY_FOR_ROWS = 24 << 20;
    private static final int READS_AT_ONCE = 4;
    private static final int ROWS_PER_PROMOTION = 500;
    private static final long LINGER = MILLISECONDS.toNanos(2);
    private static final long BETWEEN_REPORTS = SECONDS.toNanos(1);

    public final ConcurrencyLimiter slots;
    public final UncountedCalls unrecorded;
    public final List<DispatchTally> dispatches = new ArrayList<>();

    private final Relay.Parts parts;
    private final HandlerRegistry handlers;
    private final LeaseGuard tenure;
    private final QueueMigrations moves;
    private final DeliveryExecutor courier;
    private final Map<String, QueueState> queues = new HashMap<>();

    /** The queues that may have something to do, the one that started a job longest ago first. */
    private final Set<QueueState> busy = new LinkedHashSet<>();

    private int reads;
    private int reports;

    public WorkPlanner(
            Relay.Options options,
            Relay.Parts parts,
            HandlerRegistry handlers,
            LeaseGuard tenure,
            Outage outage,
            QueueMigrations moves) {
        this.parts = parts;
        this.handlers = handlers;
        this.tenure = tenure;
        this.moves = moves;
        slots = new ConcurrencyLimiter(options.concurrency(), options.payloadBudget());
        unrecorded = new UncountedCalls(parts.time(), parts.random(), outage);
        courier = new DeliveryExecutor(options.node(), parts, tenure, outage, moves, unrecorded);
    }

    /** The state of a queue, which is looked at again afterwards in case the caller has given it work. */
    public QueueState queue(String name) {
        QueueState queue = queues.computeIfAbsent(
                name,
                unused -> new QueueState(name, moves.handlersWithRowsIn(name), handlers, parts.time(), unrecorded));
        busy.add(queue);
        return queue;
    }

    /** All states, which are looked at again afterwards. */
    public Collection<QueueState> queues() {
        busy.addAll(queues.values());
        return queues.values();
    }

    /** Starts afresh, as a node that owns nothing until its next heartbeat. None of its tasks may be under way. */
    void reset() {
        queues.clear();
        busy.clear();
        slots.clear();
        reads = 0;
        reports = 0;
    }

    public void hint(Hint hint) {
        if (queues.containsKey(hint.queue())) {
            QueueState queue = queue(hint.queue());
            queue.reader.hint(hint, queue.owned());
        }
    }

    /** The shards of a queue in which a job has been running for long. */
    public Shards slowShards(QueueState queue) {
        return slots.slowShards(queue, parts.time().nanos());
    }

    public boolean owns(String name, int shard) {
        QueueState queue = queues.get(name);
        return queue != null && queue.owned().has(shard);
    }

    /** Whether a queue that this node has work in waits for a poll. */
    public boolean anyIsResting() {
        return queues.values().stream().anyMatch(QueueState::waitsForPoll);
    }

    /** Whether slow calls have taken the last slot, while a queue has events ready and no call at all. */
    public boolean shutsAQueueOut() {
        return slots.isAtCeiling() && busy.stream().anyMatch(queue -> queue.running == 0 && queue.hasReadyRows());
    }

    public boolean isIdle(Collection<String> names) {
        return reports == 0
                && names.stream()
                        .map(queues::get)
                        .noneMatch(queue -> queue != null && (busy.contains(queue) || queue.waitsForPoll()));
    }

    /** Adds every task that may start now. Jobs come first, since the thread that asks keeps the first task. */
    void addDue(List<Task> tasks) {
        if (busy.isEmpty()) {
            return;
        }
        long now = parts.time().nanos();
        long nowMillis = parts.time().millis();
        boolean mayStart = tenure.mayStartWork();
        if (mayStart) {
            addJobs(tasks, now, nowMillis);
        }
        long footprint = 0;
        for (QueueState queue : busy) {
            footprint += queue.footprint();
        }
        for (Iterator<QueueState> it = busy.iterator(); it.hasNext(); ) {
            QueueState queue = it.next();
            if (mayStart && queue.isOpen(nowMillis)) {
                queue.releaseYielding(now, nowMillis);
                addStoreWork(tasks, queue, footprint > MEMORY_FOR_ROWS, now, nowMillis);
            }
            addAcknowledgement(tasks, queue, now);
            boolean idle = !queue.hasWork(now, nowMillis);
            addReport(tasks, queue, idle, now);
            if (idle) {
                it.remove();
            }
        }
        if (moves.any() && busy.stream().noneMatch(QueueState::hasRows) && moves.takeProgress()) {
            queues().forEach(QueueState::retryDeferred);
            addDue(tasks);
        }
    }

    private void addJobs(List<Task> tasks, long now, long nowMillis) {
        var stuck = new ArrayList<QueueState>(0);
        for (QueueState queue; (queue = nextInTurn(stuck, now, nowMillis)) != null; ) {
            Job job = queue.beginJob(slots.suspectIsRunning(now), slots.roomForPayloads(), now);
            if (job == null) {
                stuck.add(queue);
                continue;
            }
            slots.occupy(job);
            if (busy.size() > 1) {
                busy.remove(queue);
                busy.add(queue);
            }
            tasks.add(new Task(null, () -> courier.run(job), failure -> endJob(job, failure)));
        }
    }

    /** Of the queues that could start a job, the one that has the fewest running. */
    private @Nullable QueueState nextInTurn(List<QueueState> stuck, long now, long nowMillis) {
        int competing = 0;
        for (QueueState queue : busy) {
            competing += queue.hasRows() ? 1 : 0;
        }
        QueueState next = null;
        for (QueueState queue : busy) {
            if (queue.hasReadyRows()
                    && (next == null || queue.running < next.running)
                    && queue.isOpen(nowMillis)
                    && !stuck.contains(queue)
                    && slots.hasRoomFor(queue, competing, now)) {
                next = queue;
            }
        }
        return next;
    }

    private void endJob(Job job, @Nullable Throwable failure) {
        if (failure != null) {
            job.interrupt();
        }
        slots.vacate(job);
        job.queue.endJob(job);
        count(job.queue, job.delivered);
        unrecorded.delivered(job.delivered);
        if (!job.failures.isEmpty()) {
            dispatches.forEach(dispatch -> job.failures.forEach(cause -> dispatch.failed(job.handler.queue(), cause)));
        }
    }

    private void addAcknowledgement(List<Task> tasks, QueueState queue, long now) {
        if (queue.isResting()) {
            return;
        }
        List<Row> rows = queue.acknowledgements.takeDue(queue.hasReadyRows(), queue.reader.isUnderWay(), now);
        if (rows.isEmpty()) {
            return;
        }
        tasks.add(storeTask("An acknowledgement", queue, () -> acknowledge(rows), all -> {
            // Rows whose statement failed are kept for another try: dropping them would repeat their calls.
            Outcome outcome =
                    all == null ? new Outcome.Handled() : all ? new Outcome.Delivered() : new Outcome.Unsettled();
            queue.acknowledgements.returned(rows);
            rows.forEach(row -> queue.settle(row, outcome));
            count(queue, all == null ? List.of() : rows);
            unrecorded.delivered(outcome instanceof Outcome.Delivered ? rows : List.of());
        }));
    }

    /** Runs outside the lock. */
    private boolean acknowledge(List<Row> rows) {
        boolean all = parts.store().acknowledge(rows);
        if (!all) {
            rows.forEach(row -> unrecorded.add(requireNonNull(handlers.of(row)), row, UncountedCalls.Cause.CHANGED));
        }
        return all;
    }

    private void addStoreWork(List<Task> tasks, QueueState queue, boolean memoryIsShort, long now, long nowMillis) {
        if (queue.reader.beginLinger()) {
            tasks.add(new Task(
                    "A worker thread", () -> parts.time().linger(LINGER), failure -> queue.reader.endLinger()));
        }
        Read read = reads < READS_AT_ONCE ? queue.beginRead(memoryIsShort, now, nowMillis) : null;
        if (read != null) {
            reads++;
            tasks.add(storeTask("A read", queue, () -> read.fetch(parts.store(), queue.name), page -> {
                reads--;
                queue.reader.endRead(read, page, parts.time().nanos() - now);
            }));
        }
        if (reads < READS_AT_ONCE && queue.reader.beginPromotion(nowMillis)) {
            reads++;
            tasks.add(storeTask(
                    "A move of due events",
                    queue,
                    () -> parts.store().promote(queue.name, nowMillis, ROWS_PER_PROMOTION),
                    done -> {
                        reads--;
                        queue.reader.endPromotion(done == null ? new Store.Promotion(0, 0) : done);
                    }));
        }
    }

    /** A task whose ending gets the statement's result, or null if it failed. */
    private <T> Task storeTask(
            String description, QueueState queue, Supplier<T> statement, Consumer<@Nullable T> ending) {
        var result = new AtomicReference<T>();
        return new Task(description, () -> result.set(statement.get()), failure -> {
            ending.accept(result.get());
            if (failure != null) {
                queue.rest();
            }
        });
    }

    private void count(QueueState queue, List<Row> delivered) {
        queue.delivered(delivered);
        if (!delivered.isEmpty()) {
            moves.noteProgress();
        }
        for (DispatchTally dispatch : dispatches) {
            delivered.forEach(
                    row -> dispatch.delivered(requireNonNull(handlers.of(row)).queue(), row));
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
                    () -> parts.listener().dispatched(queue.name, count),
                    failure -> reports--));
        }
    }
}
