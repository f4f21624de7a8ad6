package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.relay.schedule.QueueState;

import io.cdioutbox.internal.relay.read.Lane;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows that one worker takes to one handler: a single row, or a batch. The worker owns the job until it hands it back;
 * meanwhile other threads may only call its synchronized methods.
 */
public final class Job {
    public final QueueState queue;
    public final Handler handler;
    public final List<Row> rows;
    public final long startedAt;

    /** Whether the attempt is announced in the store first, so that it counts even if it takes the JVM down. */
    final boolean announced;

    public final List<Row> delivered = new ArrayList<>(1);
    public final List<Throwable> failures = new ArrayList<>(0);

    /** The characters of the bodies that it has to fetch. */
    public final long largeBodies;

    boolean called;
    public int recordedFailures;

    /** The rows of the call that threw {@code RetryLater}. */
    public List<Row> askedForHold = List.of();

    private record Stop(Row row, Outcome outcome) {}

    /** For each lane, its first row that was not delivered. */
    private final Map<Long, Stop> stops = new HashMap<>(0);

    private final int withdrawalsAtStart;
    private @Nullable Thread caller;
    private long deadline;
    private boolean timedOut;
    private boolean aborted;

    public Job(QueueState queue, Handler handler, List<Row> rows, boolean announced, long startedAt) {
        this.queue = queue;
        this.handler = handler;
        this.rows = rows;
        this.announced = announced;
        this.startedAt = startedAt;
        this.deadline = startedAt;
        this.withdrawalsAtStart = queue.withdrawals();
        long size = 0;
        for (Row row : rows) {
            size += row.body() == null ? row.size() : 0;
        }
        this.largeBodies = size;
    }

    /** Whether its queue has been held or has lost a shard, so that no further call may start. */
    boolean isWithdrawn() {
        return queue.withdrawals() != withdrawalsAtStart;
    }

    public boolean sharesAcknowledgement() {
        return !handler.transactional() && !handler.takesBatches() && !announced;
    }

    public boolean isSuspect() {
        return NodeCrashed.suspects(rows.get(0));
    }

    void settle(List<Row> part, Outcome outcome) {
        if (outcome instanceof Outcome.Delivered) {
            delivered.addAll(part);
        } else {
            part.forEach(row -> stops.putIfAbsent(Lane.keyOf(row), new Stop(row, outcome)));
        }
    }

    /** Settles what is left when the store has failed. */
    public void interrupt() {
        var done = new HashSet<Long>();
        delivered.forEach(row -> done.add(row.id()));
        settle(rows.stream().filter(row -> !done.contains(row.id())).toList(), new Outcome.Interrupted());
    }

    /** Gives the rows that will be called again though the store knows of no failure. */
    void forEachUnrecordedCall(BiConsumer<Row, UncountedCalls.Cause> action) {
        if (!called || stops.isEmpty()) {
            return;
        }
        for (Stop stop : stops.values()) {
            if (stop.outcome() instanceof Outcome.Unsettled) {
                action.accept(stop.row(), UncountedCalls.Cause.CHANGED);
            } else if (stop.outcome() instanceof Outcome.Excused) {
                action.accept(stop.row(), UncountedCalls.Cause.INTERRUPTED);
            } else if (stop.outcome() instanceof Outcome.Interrupted) {
                action.accept(stop.row(), UncountedCalls.Cause.NOT_STORED);
            }
        }
    }

    /** Those of the rows whose lanes have not stopped. */
    List<Row> stillRunnable(List<Row> part) {
        return part.stream().filter(row -> !stops.containsKey(Lane.keyOf(row))).toList();
    }

    public Outcome outcomeOfLane(Row row) {
        Stop stop = stops.isEmpty() ? null : stops.get(Lane.keyOf(row));
        return stop == null ? new Outcome.Delivered() : stop.outcome();
    }

    /** Opens the time in which the calling thread may be interrupted. */
    synchronized void enterHandler(long now) {
        caller = Thread.currentThread();
        deadline = now + handler.timeout().toNanos();
        timedOut = false;
    }

    /** Closes it, clears the interrupt before it can reach a JDBC driver, and tells whether the call took too long. */
    synchronized boolean leaveHandler(long now) {
        caller = null;
        Thread.interrupted();
        boolean late = timedOut || now - deadline > 0;
        deadline = now;
        return late;
    }

    /** For how long it has been past the handler's timeout, or outside the handler and so waiting for the database. */
    public synchronized long overdueFor(long now) {
        return now - deadline;
    }

    /** Tells whether this call interrupted the handler. */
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
