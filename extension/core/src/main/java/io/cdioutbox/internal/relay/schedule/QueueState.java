package io.cdioutbox.internal.relay.schedule;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.delivery.Forwarder;
import io.cdioutbox.internal.relay.delivery.Group;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.delivery.NodeCrashed;
import io.cdioutbox.internal.relay.delivery.Outcome;
import io.cdioutbox.internal.relay.read.Lane;
import io.cdioutbox.internal.relay.read.QueueReader;
import io.cdioutbox.internal.relay.read.Read;
import io.cdioutbox.internal.relay.read.ReadPlan;
import io.cdioutbox.internal.relay.read.RowBuffer;
import io.cdioutbox.internal.relay.read.YieldingEvents;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What this node knows of one queue, and what it may do there next. Guarded by the scheduler's lock. */
final class QueueState {

    /**
     * After a crash, the start of each attempt is recorded for one full scan, which reaches the head of every lane, and
     * then for this many more events.
     */
    private static final int STARTS_RECORDED_AFTER_CRASH = 1000;

    private static final int SMALLEST_PAGE = 32;

    final String name;
    final StorePlanner store;
    final String leaseKey;
    /** The store to which its events cross, if they do. */
    final @Nullable StoreId target;

    final int concurrency;
    final SharedAcknowledgements acknowledgements;
    final QueueReader reader;
    final RowBuffer buffer;
    final QueuePacing pacing;
    final HintedReads hintedReads;

    int running;
    int unreported;
    long reportedAt;

    /** The deliveries and failed attempts so far. */
    long outcomes;

    private final HandlerRegistry handlers;
    private final Time time;
    private final ReadPlan plan;
    private final YieldingEvents yielding = new YieldingEvents();
    /** For each handler whose events may share transactions, by its name. */
    private final Map<String, GroupSizer> groupSizers = new HashMap<>(0);

    /** Shared with the jobs that have started since the last {@link #cancelWork}. */
    private AtomicBoolean cancelled = new AtomicBoolean();

    private Shards owned = Shards.NONE;
    private long heldUntil;
    private OptionalLong holdChangedAt = OptionalLong.empty();

    /** Set until the first poll has reported holds and moved handlers, and again whenever the store has failed. */
    private boolean needsPoll = true;

    private boolean deferred;
    private int startsToRecord;
    private long recordStartsUntilScan;

    /** The limits come from the queue's handlers, or from those that have moved from it to another queue. */
    QueueState(String name, StorePlanner store, RateLimiters rates) {
        this.name = name;
        this.store = store;
        leaseKey = QueueKeys.inLease(store.services.id(), name);
        handlers = store.services.handlers();
        time = store.services.time();
        List<Handler> own = store.services.migrations().handlersWithRowsIn(name);
        target = own.isEmpty() ? null : Forwarder.targetOf(own.get(0));
        concurrency = own.stream().mapToInt(Handler::concurrency).min().orElse(1);
        int sharedLimit = own.stream()
                .filter(Handler::sharesAcknowledgements)
                .mapToInt(Handler::batchSize)
                .min()
                .orElse(1);
        int largestBatch = own.stream()
                .mapToInt(handler -> handler.takesBatches() ? handler.batchSize() : handler.eventsPerTransaction())
                .max()
                .orElse(1);
        own.stream()
                .filter(handler -> handler.eventsPerTransaction() > 1)
                .forEach(handler -> groupSizers.put(handler.name(), new GroupSizer(handler, time.nanos())));
        acknowledgements = new SharedAcknowledgements(Math.max(sharedLimit, concurrency));
        plan = new ReadPlan(Math.max(SMALLEST_PAGE, 2 * Math.max(largestBatch, concurrency)), time.nanos());
        buffer = new RowBuffer(plan);
        reader = new QueueReader(plan, buffer, handlers, time, store.services.uncounted(), yielding);
        pacing = new QueuePacing(this, rates);
        hintedReads = store.reads.hintedReadsOfNewQueue();
    }

    Shards owned() {
        return owned;
    }

    void own(Shards shards, Shards leftByCrash) {
        Shards gained = shards.without(owned);
        if (!owned.without(shards).isEmpty()) {
            cancelWork();
        }
        if (!gained.and(leftByCrash).isEmpty()) {
            startsToRecord = STARTS_RECORDED_AFTER_CRASH;
            recordStartsUntilScan = plan.nextFullScan();
        }
        if (!gained.isEmpty()) {
            reader.invalidatePage();
        }
        if (shards.isEmpty()) {
            pacing.brake.release("this node no longer delivers it");
        }
        owned = shards;
    }

    void polled(RowStore.Summary summary, long askedAt, boolean urgent) {
        // The summary must not undo a hold that this node stored after the poll began.
        long hold = summary.heldUntil().getOrDefault(name, 0L);
        boolean outdated = holdChangedAt.isPresent() && holdChangedAt.getAsLong() - askedAt >= 0;
        setHold(outdated ? Math.max(hold, heldUntil) : hold);
        needsPoll = false;
        if (!summary.occupied().contains(name)) {
            startsToRecord = 0;
            pacing.brake.release("it is empty");
        } else if (pacing.takeScan() || urgent) {
            reader.scan(urgent);
        }
    }

    /** Applies a hold, or its end, that this node has just stored. */
    void holdUntil(long millis) {
        holdChangedAt = OptionalLong.of(time.nanos());
        setHold(millis);
    }

    private void setHold(long millis) {
        if (millis > heldUntil) {
            cancelWork();
        }
        heldUntil = millis;
    }

    /** Drops the rows in memory, and has the running jobs start no further call. */
    void cancelWork() {
        reader.forget();
        cancelled.set(true);
        cancelled = new AtomicBoolean();
    }

    /**
     * Lets the events that threw {@code RetryLater} run again, once the others have started. The queue must be open.
     */
    void releaseYielding(long now, long nowMillis) {
        if (!yielding.any()) {
            return;
        }
        boolean othersWait = reader.isUnderWay() || reader.findWork(now, nowMillis) || buffer.hasMoreToStart();
        if (yielding.release(!othersWait, now)) {
            plan.scanNow();
        }
    }

    /** Stops all work in this queue until a poll succeeds. */
    void storeFailed() {
        needsPoll = true;
        reader.forget();
    }

    boolean needsPoll() {
        return needsPoll;
    }

    /**
     * The shards that no other node may take yet. Calls that have ended and wait for a failed store to acknowledge them
     * count only in the default store. Otherwise they would hold up the other tenants, and keep the node from leaving.
     */
    Shards busyShards() {
        return needsPoll && running == 0 && !store.services.id().isDefault() ? Shards.NONE : buffer.busyShards();
    }

    /** Whether this node has work in the queue that cannot go on before a poll. */
    boolean waitsForPoll() {
        return needsPoll && (hasRows() || !owned.isEmpty());
    }

    /** Reads the lanes again that waited for an earlier event in another queue or lane. */
    void retryDeferred() {
        if (deferred) {
            plan.scanNow();
        }
        deferred = false;
    }

    boolean isOpen(long nowMillis) {
        return !owned.isEmpty() && !needsPoll && heldUntil <= nowMillis;
    }

    /** As {@link QueueReader#findWork}, but work that is under way or in memory counts too. */
    boolean findWork(long now, long nowMillis) {
        return reader.isUnderWay() || hasRows() || (isOpen(nowMillis) && reader.findWork(now, nowMillis));
    }

    boolean hasReadyRows() {
        return buffer.readyLanes() > 0;
    }

    boolean hasRows() {
        return !buffer.isEmpty();
    }

    /** Reads ahead of the workers, unless the node's rows take too much memory already. */
    @Nullable
    Read beginRead(boolean memoryIsShort, long now, long nowMillis) {
        Read search = pacing.beginSearch(now, nowMillis);
        if (search != null) {
            return search;
        }
        if (memoryIsShort) {
            plan.shrinkPages();
        }
        boolean needsRows = memoryIsShort
                ? !hasReadyRows() && running < concurrency
                : buffer.readyLanes() < concurrency || buffer.waitingRows() < plan.pageSize();
        return needsRows ? reader.beginRead(owned) : null;
    }

    /** The page is null if the read failed. */
    void endRead(Read read, @Nullable List<Row> page, long duration) {
        reader.endRead(read, page, duration);
        if (page == null) {
            storeFailed();
        }
    }

    @Nullable
    Job beginJob(boolean crashRetryIsRunning, long roomForPayloads, long now) {
        Lane lane = buffer.firstReady(row -> (!crashRetryIsRunning || !NodeCrashed.wasRunningInCrash(row))
                && (row.body() != null || roomForPayloads > 0));
        if (lane == null) {
            return null;
        }
        Row head = lane.head();
        Handler handler = requireNonNull(handlers.of(head));
        if (!pacing.allows(handler)) {
            return null;
        }
        if (lane.isStale(now)) {
            plan.shrinkPages();
            if (!pacing.keepsOldRows()) {
                buffer.forgetWaiting();
                return null;
            }
        }
        if (handler.sharesAcknowledgements() && !acknowledgements.hasRoom()) {
            return null;
        }
        GroupSizer groups = groupSizers.get(handler.name());
        int limit = Math.min(rowsForJob(handler, groups, head, now), yielding.batchLimit(head));
        // A crossing runs in no context, so its rows may have different ones.
        boolean crosses = Forwarder.targetOf(handler) != null;
        Predicate<Row> fits = row -> handler.names().contains(row.envelope().handler())
                && (crosses
                        || Headers.mayShareBatch(
                                row.envelope().context(), head.envelope().context()))
                && !runsAlone(row)
                && (groups == null || GroupSizer.mayShare(row))
                && yielding.batchLimit(row) >= limit;
        long characters = Math.max(roomForPayloads, (long) limit * Body.INLINE_SIZE);
        List<Row> rows = buffer.take(lane, limit, characters, fits);
        var job = new Job(name, handler, rows, startsToRecord > 0 || runsAlone(head), cancelled, now);
        // The other lanes of a batch may have waited longer than the first.
        job.isStale = rows.size() == 1 ? lane.isStale(now) : buffer.anyIsStale(rows, now);
        pacing.jobBegins(job, now);
        if (groups != null && rows.size() > 1) {
            job.group = new Group(rows);
            groups.groupBegins();
        }
        if (plan.hasEnded(recordStartsUntilScan)) {
            startsToRecord = Math.max(0, startsToRecord - rows.size());
        }
        if (job.sharesAcknowledgement()) {
            acknowledgements.callBegins();
        }
        return job;
    }

    private int rowsForJob(Handler handler, @Nullable GroupSizer groups, Row head, long now) {
        if (runsAlone(head) || pacing.isBraking()) {
            return 1;
        }
        if (groups != null && startsToRecord == 0 && GroupSizer.mayShare(head)) {
            int workers = Math.max(1, Math.min(concurrency - running, buffer.readyLanes()));
            return groups.limit((buffer.waitingRows() + workers - 1) / workers, now);
        }
        return handler.takesBatches() ? handler.batchSize() : 1;
    }

    private static boolean runsAlone(Row row) {
        return row.startedBy() != null || NodeCrashed.wasRunningInCrash(row);
    }

    void endJob(Job job) {
        if (job.sharesAcknowledgement()) {
            acknowledgements.callEnds();
        }
        outcomes += job.recordedFailures;
        pacing.jobEnded(job);
        GroupSizer groups = groupSizers.get(job.handler.name());
        if (groups != null) {
            groups.jobEnded(job, time.nanos());
        }
        if (job.group != null && job.group.failed) {
            yielding.runAlone(job.group.called);
        }
        if (!job.toSplit.isEmpty()) {
            yielding.halveBatches(job.toSplit);
        }
        if (!job.askedForHold.isEmpty()) {
            yielding.add(job.askedForHold);
            reader.forget();
            plan.scanNow();
        }
        job.forEachLane(this::settle);
    }

    void addLogging(List<Task> tasks, long now) {
        pacing.brake.addLogging(tasks);
        if (!groupSizers.isEmpty()) {
            groupSizers.values().forEach(groups -> groups.addLogging(tasks, store.outage, now));
        }
    }

    void delivered(List<Row> rows) {
        unreported += rows.size();
        outcomes += rows.size();
        yielding.delivered(rows);
    }

    /** Acts on the outcome of a busy lane. */
    void settle(Row row, Outcome outcome) {
        long key = row.laneKey();
        if (outcome instanceof Outcome.Delivered) {
            buffer.advance(key);
        } else if (outcome instanceof Outcome.Handled) {
            acknowledgements.add(row, time.nanos());
        } else if (outcome instanceof Outcome.Postponed postponed) {
            buffer.abandon(key, false);
            reader.retryAt(row, postponed.dueAt());
        } else if (outcome instanceof Outcome.EventHeld held) {
            buffer.abandon(key, false);
            reader.retryAt(row, held.until());
        } else if (outcome instanceof Outcome.DeadLettered) {
            buffer.abandon(key, Lanes.isOrdered(row.lane()));
        } else if (outcome instanceof Outcome.Deferred) {
            buffer.abandon(key, false);
            deferred = true;
        } else {
            buffer.abandon(key, true);
            if (outcome instanceof Outcome.Held held) {
                holdUntil(Math.max(heldUntil, held.until()));
            } else if (outcome instanceof Outcome.StoreFailed) {
                storeFailed();
            }
        }
    }
}
