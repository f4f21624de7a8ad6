package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.read.YieldingEvents;

import io.cdioutbox.internal.relay.delivery.UncountedCalls;

import io.cdioutbox.internal.relay.read.ReadPlan;

import io.cdioutbox.internal.relay.read.Read;

import io.cdioutbox.internal.relay.read.QueueReader;

import io.cdioutbox.internal.relay.delivery.Outcome;

import io.cdioutbox.internal.relay.delivery.NodeCrashed;

import io.cdioutbox.internal.relay.read.Lane;

import io.cdioutbox.internal.relay.delivery.Job;

import io.cdioutbox.internal.relay.read.RowBuffer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What this node knows of one queue, and what it may do there next. Guarded by the dispatcher's lock. */
public final class QueueState {
    /** A row that has waited longer in memory is read again: an operator on another node may have changed it. */
    private static final long FRESH_FOR = SECONDS.toNanos(1);

    /** After a crash, attempts are announced for a whole lap, which meets the head of each lane, and this many more. */
    private static final int ANNOUNCED_AFTER_CRASH = 1000;

    private static final int SMALLEST_PAGE = 32;

    public final String name;
    final int concurrency;
    final SharedAcknowledgements acknowledgements;
    public final QueueReader reader;

    int running;
    int unreported;
    long reportedAt;

    /** The deliveries and failed attempts so far. */
    public long outcomes;

    private final HandlerRegistry handlers;
    private final Time time;
    private final ReadPlan plan;
    private final RowBuffer backlog;
    private final YieldingEvents yielding = new YieldingEvents();
    private final AtomicInteger withdrawals = new AtomicInteger();
    private Shards owned = Shards.NONE;
    private long heldUntil;
    private OptionalLong holdChangedAt = OptionalLong.empty();

    /** Set until the first poll has told of holds and moves, and again whenever the store has failed. */
    private boolean resting = true;

    private boolean deferred;
    private int toAnnounce;
    private long announceUntilLap;

    /** Its limits come from {@code own}: its handlers, or those that have left it for another queue. */
    QueueState(String name, List<Handler> own, HandlerRegistry handlers, Time time, UncountedCalls unrecorded) {
        this.name = name;
        this.handlers = handlers;
        this.time = time;
        concurrency = own.stream().mapToInt(Handler::concurrency).min().orElse(1);
        int sharedLimit = own.stream()
                .filter(handler -> !handler.transactional() && !handler.takesBatches())
                .mapToInt(Handler::batchSize)
                .min()
                .orElse(1);
        int largestBatch = own.stream()
                .filter(Handler::takesBatches)
                .mapToInt(Handler::batchSize)
                .max()
                .orElse(1);
        acknowledgements = new SharedAcknowledgements(Math.max(sharedLimit, concurrency));
        plan = new ReadPlan(Math.max(SMALLEST_PAGE, 2 * Math.max(largestBatch, concurrency)), time.nanos());
        backlog = new RowBuffer(plan);
        reader = new QueueReader(plan, backlog, handlers, time, unrecorded, yielding);
    }

    public Shards owned() {
        return owned;
    }

    public Shards busyShards() {
        return backlog.busyShards();
    }

    public void own(Shards shards, Shards leftByCrash) {
        Shards gained = shards.without(owned);
        if (!owned.without(shards).isEmpty()) {
            withdraw();
        }
        if (!gained.and(leftByCrash).isEmpty()) {
            toAnnounce = ANNOUNCED_AFTER_CRASH;
            announceUntilLap = plan.nextWholeLap();
        }
        if (!gained.isEmpty()) {
            reader.distrustPage();
        }
        owned = shards;
    }

    public void polled(boolean occupied, boolean urgent) {
        resting = false;
        if (occupied) {
            reader.lookEverywhere(urgent);
        } else {
            toAnnounce = 0;
        }
    }

    /** Takes a hold, or its end, that this node has just stored. */
    public void holdUntil(long millis) {
        holdChangedAt = OptionalLong.of(time.nanos());
        setHold(millis);
    }

    /** Takes a hold from a survey, which must not undo one that this node stored after the survey was asked for. */
    public void surveyedHold(long millis, long askedAt) {
        boolean outdated = holdChangedAt.isPresent() && holdChangedAt.getAsLong() - askedAt >= 0;
        setHold(outdated ? Math.max(millis, heldUntil) : millis);
    }

    private void setHold(long millis) {
        if (millis > heldUntil) {
            withdraw();
        }
        heldUntil = millis;
    }

    /** Drops the rows in memory, and has the running jobs start no further call. */
    public void withdraw() {
        reader.forget();
        withdrawals.incrementAndGet();
    }

    /** Any thread may call this one. */
    public int withdrawals() {
        return withdrawals.get();
    }

    /** Gives the events that asked for a hold their turn, once the others have had theirs. The queue must be open. */
    void releaseYielding(long now, long nowMillis) {
        if (!yielding.any()) {
            return;
        }
        boolean othersWait = reader.isUnderWay() || reader.hasWork(now, nowMillis) || backlog.hasMoreToStart();
        if (yielding.release(!othersWait, now)) {
            plan.lapNow();
        }
    }

    /** Waits for the next poll, since the store has failed. */
    void rest() {
        resting = true;
        reader.forget();
    }

    boolean isResting() {
        return resting;
    }

    /** Whether it rests although this node has work in it. */
    boolean waitsForPoll() {
        return resting && (hasRows() || !owned.isEmpty());
    }

    /** Looks again at lanes that waited for rows elsewhere. */
    void retryDeferred() {
        if (deferred) {
            plan.lapNow();
        }
        deferred = false;
    }

    boolean isOpen(long nowMillis) {
        return !owned.isEmpty() && !resting && heldUntil <= nowMillis;
    }

    boolean hasWork(long now, long nowMillis) {
        return reader.isUnderWay() || hasRows() || (isOpen(nowMillis) && reader.hasWork(now, nowMillis));
    }

    boolean hasReadyRows() {
        return backlog.readyLanes() > 0;
    }

    long footprint() {
        return backlog.footprint();
    }

    boolean hasRows() {
        return !backlog.isEmpty();
    }

    /** Reads ahead of the workers, unless the node's rows take too much memory already. */
    @Nullable
    Read beginRead(boolean memoryIsShort, long now, long nowMillis) {
        if (memoryIsShort) {
            plan.shrinkPages();
        }
        boolean hungry = memoryIsShort
                ? !hasReadyRows() && running < concurrency
                : backlog.readyLanes() < concurrency || backlog.waitingRows() < plan.pageSize();
        return hungry ? reader.beginRead(owned, now, nowMillis) : null;
    }

    @Nullable
    Job beginJob(boolean suspectIsRunning, long roomForPayloads, long now) {
        Lane lane = backlog.firstReady(row ->
                (!suspectIsRunning || !NodeCrashed.suspects(row)) && (row.body() != null || roomForPayloads > 0));
        if (lane == null) {
            return null;
        }
        if (now - lane.readAt > FRESH_FOR) {
            backlog.forgetWaiting();
            plan.shrinkPages();
            return null;
        }
        Row head = lane.waiting.getFirst();
        Handler handler = requireNonNull(handlers.of(head));
        if (!handler.transactional() && !handler.takesBatches() && !acknowledgements.hasRoom()) {
            return null;
        }
        int limit = handler.takesBatches() && !runsAlone(head)
                ? Math.min(handler.batchSize(), yielding.batchLimit(head))
                : 1;
        Predicate<Row> fits = row -> handler.names().contains(row.envelope().handler())
                && row.envelope().context().equals(head.envelope().context())
                && !runsAlone(row)
                && yielding.batchLimit(row) >= limit;
        long characters = Math.max(roomForPayloads, (long) limit * Body.INLINE_SIZE);
        List<Row> rows = backlog.take(lane, limit, characters, fits);
        var job = new Job(this, handler, rows, toAnnounce > 0 || runsAlone(head), now);
        if (plan.hasEnded(announceUntilLap)) {
            toAnnounce = Math.max(0, toAnnounce - rows.size());
        }
        if (job.sharesAcknowledgement()) {
            acknowledgements.callBegins();
        }
        return job;
    }

    private static boolean runsAlone(Row row) {
        return row.startedBy() != null || NodeCrashed.suspects(row);
    }

    void endJob(Job job) {
        if (job.sharesAcknowledgement()) {
            acknowledgements.callEnds();
        }
        outcomes += job.recordedFailures;
        if (!job.askedForHold.isEmpty()) {
            yielding.add(job.askedForHold);
            reader.forget();
            plan.lapNow();
        }
        for (int i = 0; i < job.rows.size(); i++) {
            Row row = job.rows.get(i);
            if (i == 0 || Lane.keyOf(row) != Lane.keyOf(job.rows.get(i - 1))) {
                settle(row, job.outcomeOfLane(row));
            }
        }
    }

    void delivered(List<Row> rows) {
        unreported += rows.size();
        outcomes += rows.size();
        yielding.delivered(rows);
    }

    /** Acts on the outcome of a busy lane. */
    void settle(Row row, Outcome outcome) {
        long key = Lane.keyOf(row);
        if (outcome instanceof Outcome.Delivered) {
            backlog.advance(key);
        } else if (outcome instanceof Outcome.Handled) {
            acknowledgements.add(row, time.nanos());
        } else if (outcome instanceof Outcome.Postponed postponed) {
            backlog.abandon(key, false);
            reader.comeBackTo(row, postponed.dueAt());
        } else if (outcome instanceof Outcome.Buried) {
            backlog.abandon(key, Lanes.isOrdered(row.lane()));
        } else if (outcome instanceof Outcome.Deferred) {
            backlog.abandon(key, false);
            deferred = true;
        } else {
            backlog.abandon(key, true);
            if (outcome instanceof Outcome.Held held) {
                holdUntil(Math.max(heldUntil, held.until()));
            } else if (outcome instanceof Outcome.Interrupted) {
                rest();
            }
        }
    }
}
