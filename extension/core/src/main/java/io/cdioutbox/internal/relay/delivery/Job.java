package io.cdioutbox.internal.relay.delivery;

import static java.util.stream.Collectors.toSet;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.name.NameMark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one worker delivers to one handler: a single row, a batch or a {@link Group}. While the worker runs it, other threads
 * may only read what the constructor has set, and call its synchronized methods.
 */
public final class Job {
    public final String queue;
    public final Handler handler;
    public final List<Row> rows;
    public final long startedAt;

    /** Whether the start of the attempt is recorded in the store, so that it counts even if it crashes the JVM. */
    final boolean recordsStart;

    public final List<Row> delivered = new ArrayList<>(1);
    public final List<Throwable> failures = new ArrayList<>(0);

    /** The characters of the bodies that it has to fetch. */
    public final long largeBodies;

    boolean called;
    public int recordedFailures;

    /** The rows of the call that threw {@code RetryLater}. */
    public List<Row> askedForHold = List.of();
    /** The rows of a batch that failed, and that are to be tried in smaller batches in later turns. */
    public List<Row> toSplit = List.of();
    /** The rows with a counted failure that an outage of the receiver could explain. */
    public List<Row> failedLikeOutage = List.of();
    /** Whether any call of the handler has succeeded. */
    public boolean succeeded;
    /** Set before the job runs, if its queue has a rate. It allows one call. */
    public @Nullable Turn turn;
    /** Set before the job runs, if its rows have been in memory for so long that they may have changed. */
    public boolean isStale;

    /** Set before the job runs, if its rows are to share a transaction. */
    public @Nullable Group group;

    private record Stop(Row row, Outcome outcome) {}

    /** For each lane, its first row that was not delivered. */
    private final Map<Long, Stop> stops = new HashMap<>(0);

    private final AtomicBoolean cancelled;
    private @Nullable Thread caller;
    private long deadline;
    private long timeInHandler;
    private boolean timedOut;
    private boolean aborted;

    public Job(
            String queue,
            Handler handler,
            List<Row> rows,
            boolean recordsStart,
            AtomicBoolean cancelled,
            long startedAt) {
        this.queue = queue;
        this.handler = handler;
        this.rows = rows;
        this.recordsStart = recordsStart;
        this.startedAt = startedAt;
        this.deadline = startedAt;
        this.cancelled = cancelled;
        long size = 0;
        for (Row row : rows) {
            size += row.body() == null ? row.size() : 0;
        }
        this.largeBodies = size;
    }

    /** Whether its queue has been held or has lost a shard, so that no further call may start. */
    boolean isCancelled() {
        return cancelled.get();
    }

    /** A named row does not: its name may be locked for long, and if it is replaced, only the worker has its body. */
    public boolean sharesAcknowledgement() {
        return handler.sharesAcknowledgements()
                && !recordsStart
                && !NameMark.isOn(rows.get(0).envelope());
    }

    public boolean retriesCrash() {
        return NodeCrashed.wasRunningInCrash(rows.get(0));
    }

    void failedLikeOutage(Row row) {
        failedLikeOutage = failedLikeOutage.isEmpty() ? new ArrayList<>() : failedLikeOutage;
        failedLikeOutage.add(row);
    }

    void settle(List<Row> part, Outcome outcome) {
        succeeded |= outcome instanceof Outcome.Delivered || outcome instanceof Outcome.Handled;
        if (outcome instanceof Outcome.Delivered) {
            delivered.addAll(part);
        } else {
            part.forEach(row -> stops.putIfAbsent(row.laneKey(), new Stop(row, outcome)));
        }
    }

    /** Passes on the outcome of each lane, with the lane's first row. Call it once the worker is done. */
    public void forEachLane(BiConsumer<Row, Outcome> action) {
        settleTheRest();
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            if ((i == 0 || row.laneKey() != rows.get(i - 1).laneKey()) && (group == null || group.hasLaneOf(row))) {
                Stop stop = stops.isEmpty() ? null : stops.get(row.laneKey());
                action.accept(row, stop == null ? new Outcome.Delivered() : stop.outcome());
            }
        }
    }

    /** A row has no outcome if the worker was cut off, by a failure of the store or by an {@link Error}. */
    private void settleTheRest() {
        boolean singleRowStopped = rows.size() == 1 && !stops.isEmpty();
        if (delivered.size() < rows.size() && !singleRowStopped) {
            Set<Long> done = delivered.stream().map(Row::id).collect(toSet());
            settle(rows.stream().filter(row -> !done.contains(row.id())).toList(), new Outcome.StoreFailed());
        }
    }

    /** Passes on the rows that will be called again, although the store has recorded no failure for them. */
    void forEachUncountedCall(BiConsumer<Row, UncountedCalls.Cause> action) {
        settleTheRest();
        if (!called || stops.isEmpty()) {
            return;
        }
        for (Stop stop : stops.values()) {
            if (stop.outcome() instanceof Outcome.Changed) {
                action.accept(stop.row(), UncountedCalls.Cause.CHANGED);
            } else if (stop.outcome() instanceof Outcome.Uncounted) {
                action.accept(stop.row(), UncountedCalls.Cause.INTERRUPTED);
            } else if (stop.outcome() instanceof Outcome.StoreFailed) {
                action.accept(stop.row(), UncountedCalls.Cause.NOT_STORED);
            }
        }
    }

    /** Whether no earlier outcome has stopped the row's lane. */
    boolean isRunnable(Row row) {
        return stops.isEmpty() || !stops.containsKey(row.laneKey());
    }

    /** Whether the handler has asked the row's lane to wait. */
    boolean isHeld(Row row) {
        Stop stop = stops.get(row.laneKey());
        return stop != null && stop.outcome() instanceof Outcome.EventHeld;
    }

    List<Row> stillRunnable(List<Row> part) {
        return part.stream().filter(this::isRunnable).toList();
    }

    /** From now on the calling thread may be interrupted. */
    synchronized void enterHandler(long now) {
        caller = Thread.currentThread();
        deadline = now + handler.timeout().toNanos();
        timedOut = false;
    }

    /** Clears any interrupt before it can reach a JDBC driver, and returns whether the call took too long. */
    synchronized boolean leaveHandler(long now) {
        caller = null;
        Thread.interrupted();
        boolean late = timedOut || now - deadline > 0;
        timeInHandler += now - deadline + handler.timeout().toNanos();
        deadline = now;
        return late;
    }

    /** The nanoseconds that the handler's calls have taken. */
    public synchronized long timeInHandler() {
        return timeInHandler;
    }

    /**
     * How long the handler has been past its timeout. Outside the handler, how long the job has waited for the
     * database.
     */
    public synchronized long overdueFor(long now) {
        return now - deadline;
    }

    /** Returns whether this call interrupted the handler. */
    public synchronized boolean interruptIfOverdue(long now) {
        if (caller == null || timedOut || now - deadline < 0) {
            return false;
        }
        timedOut = true;
        caller.interrupt();
        return true;
    }

    public synchronized boolean isInCall() {
        return caller != null;
    }

    /** Whether the handler was interrupted for taking too long, and has not returned. */
    public synchronized boolean isStuck() {
        return caller != null && timedOut;
    }

    public synchronized void abort() {
        if (caller != null && !aborted) {
            aborted = true;
            caller.interrupt();
        }
    }

    /** An aborted handler may return normally with its work half done. */
    synchronized boolean isAborted() {
        return aborted;
    }
}
