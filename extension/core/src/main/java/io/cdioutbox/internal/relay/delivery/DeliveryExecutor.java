package io.cdioutbox.internal.relay.delivery;

import static io.cdioutbox.DeadLetter.Reason.COMMIT_FAILED;
import static io.cdioutbox.DeadLetter.Reason.HANDLER_FAILED;
import static java.lang.System.Logger.Level.INFO;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.QueueMigrations;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import io.cdioutbox.internal.store.name.NameMark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Delivers a job's rows to their handler, and decides the {@link Outcome} of each. Any thread may call it. */
public final class DeliveryExecutor {

    private static final System.Logger LOG = System.getLogger(DeliveryExecutor.class.getName());

    private final String node;
    private final LogThrottle throttle;
    private final RowStore store;
    private final Transactions transactions;
    private final Time time;
    private final LeaseGuard guard;
    private final Outage outage;
    private final QueueMigrations migrations;
    private final FailedAttempts failedAttempts;
    private final UncountedCalls uncounted;
    private final Holds holds;
    private final NamedRows namedRows;

    public DeliveryExecutor(
            String node,
            RowStore store,
            Transactions transactions,
            Time time,
            LeaseGuard guard,
            Outage outage,
            QueueMigrations migrations,
            FailedAttempts failedAttempts,
            UncountedCalls uncounted) {
        this.node = node;
        this.store = store;
        this.transactions = transactions;
        this.time = time;
        this.throttle = new LogThrottle(time);
        this.guard = guard;
        this.outage = outage;
        this.migrations = migrations;
        this.uncounted = uncounted;
        this.holds = new Holds(store, time, uncounted, failedAttempts.log);
        this.namedRows = new NamedRows(store);
        this.failedAttempts = failedAttempts;
    }

    /** If the store fails, this throws, and the rows with no outcome count as {@link Outcome.StoreFailed}. */
    public void run(Job job) {
        try {
            List<Row> rows = fetchRunnable(job);
            if (job.group == null) {
                deliver(job, rows);
            } else {
                deliverTogether(job, job.group, rows);
            }
        } finally {
            if (!guard.isStopping()) {
                job.forEachUncountedCall((row, cause) -> uncounted.add(job.handler, row, cause));
            }
        }
    }

    /** The job's rows with their bodies, up to the first of each lane that is gone or must wait. */
    private List<Row> fetchRunnable(Job job) {
        var rows = new ArrayList<Row>(job.rows.size());
        for (Row row : job.rows) {
            if (!job.isRunnable(row)) {
                continue;
            }
            Optional<Row> withBody = withBody(row);
            if (withBody.isEmpty()) {
                job.settle(List.of(row), new Outcome.Changed());
            } else if (migrations.mustWait(job.handler, withBody.get())) {
                job.settle(List.of(row), new Outcome.Deferred());
            } else {
                rows.add(withBody.get());
            }
        }
        return rows;
    }

    private Optional<Row> withBody(Row row) {
        if (NameMark.isOn(row.envelope())) {
            return namedRows.runnable(row);
        }
        return row.body() != null ? Optional.of(row) : store.body(row).map(row::with);
    }

    /** After a failure nothing is counted, since any of the events may have caused it. The scheduler runs each alone. */
    private void deliverTogether(Job job, Group group, List<Row> rows) {
        if (rows.isEmpty()
                || !guard.mayStartWork()
                || job.isCancelled()
                || !mayStart(job, rows)
                || !group.mayBegin(rows.get(0))) {
            job.settle(rows, new Outcome.Left());
            return;
        }
        long deadline = time.nanos() + Group.TIME_LIMIT.toNanos();
        var attempt = new GroupAttempt(
                job,
                store,
                transactions,
                call -> callUndoomed(job, call),
                intact -> acknowledge(job, group.called, intact),
                () -> time.nanos() - deadline < 0 && guard.mayStartWork() && !job.isCancelled());
        boolean shared;
        try {
            shared = job.handler.invoker().share(calls -> attempt.run(rows, calls));
        } catch (Throwable thrown) {
            groupFailed(job, group, rows, thrown);
            return;
        }
        if (shared) {
            job.settle(group.called, new Outcome.Delivered());
        } else {
            group.called.add(rows.get(0));
            deliver(job, rows.subList(0, 1));
        }
        job.settle(rows.subList(group.called.size(), rows.size()), new Outcome.Left());
    }

    private void groupFailed(Job job, Group group, List<Row> rows, Throwable thrown) {
        group.failed = true;
        if (group.called.isEmpty()) {
            group.called.add(rows.get(0));
        }
        if (thrown instanceof StoreException e) {
            outage.failedInAttempt(e);
        }
        Row last = group.called.get(group.called.size() - 1);
        Optional<RetryLater> hold = Causes.find(thrown, RetryLater.class).filter(asked -> !asked.holdsOnlyThisEvent());
        job.settle(
                rows,
                hold.map(asked -> holds.holdQueue(job, List.of(last), asked)).orElseGet(Outcome.Left::new));
        failedAttempts.log.write(
                LOG,
                throttle.acquire(INFO, job.handler.name()),
                last,
                () -> "A shared transaction of %s failed at or after delivery %s, so its %d events run one by one:%s"
                        .formatted(
                                job.handler.name(),
                                last.envelope().deliveryId(),
                                group.called.size(),
                                Causes.forLog(requireNonNull(failure(thrown).getCause()))));
    }

    private void deliver(Job job, List<Row> rows) {
        if (rows.isEmpty()) {
            return;
        }
        Row first = rows.get(0);
        if (first.startedBy() != null && !first.startedBy().equals(node)) {
            job.settle(rows, failedAttempts.record(job, first, failure(new NodeCrashed())));
            return;
        }
        Optional<HandlerInvoker.Failed> failure = attempt(job, rows);
        if (failure.isPresent() && rows.size() > 1 && job.turn != null) {
            failedAttempts.splitLater(job, rows, failure.get());
        } else if (failure.isPresent() && rows.size() > 1) {
            new BatchSplitter(
                            job,
                            part -> attempt(job, part),
                            (row, shared) -> job.settle(List.of(row), failedAttempts.recordShared(job, row, shared)))
                    .split(rows, failure.get());
        }
    }

    /**
     * Calls the handler once, and returns the failure if it counts against the events. It gives the rows their outcome,
     * except those of a batch that failed.
     */
    private Optional<HandlerInvoker.Failed> attempt(Job job, List<Row> rows) {
        if (!guard.mayStartWork() || job.isCancelled() || !mayStart(job, rows)) {
            job.settle(rows, new Outcome.Uncounted());
            return Optional.empty();
        }
        Throwable thrown;
        try {
            job.settle(rows, call(job, rows));
            return Optional.empty();
        } catch (Throwable e) { // Other JVM languages throw checked exceptions undeclared.
            thrown = e;
        }
        Optional<Outcome> free = uncountedOutcome(job, rows, thrown);
        HandlerInvoker.Failed failure = failure(thrown);
        if (free.isEmpty() && rows.size() == 1) {
            job.settle(rows, failedAttempts.record(job, rows.get(0), failure));
        } else if (job.recordsStart) {
            store.markStarted(rows, null);
        }
        free.ifPresent(outcome -> job.settle(outcome.stopsTheQueue() ? job.rows : rows, outcome));
        return free.isPresent() ? Optional.empty() : Optional.of(failure);
    }

    /** Records the start if the job asks for that. The same statement shows whether stale rows are unchanged. */
    private boolean mayStart(Job job, List<Row> rows) {
        if (job.recordsStart) {
            return store.markStarted(rows, node);
        }
        return !job.isStale || store.markStarted(NamedRows.unchecked(rows), null);
    }

    private Outcome call(Job job, List<Row> rows) {
        Handler handler = job.handler;
        job.called = true;
        if (handler.transactional()) {
            handler.invoker().invoke(rows, call -> callInTransaction(job, rows, call));
            return new Outcome.Delivered();
        }
        handler.invoker().invoke(rows, call -> callInTime(job, call));
        return job.sharesAcknowledgement() ? new Outcome.Handled() : acknowledgeAlone(job, rows);
    }

    /**
     * The delete comes last, so that no lock is held during the call. If the row has changed meanwhile, the delete
     * finds nothing and the handler's writes are rolled back.
     */
    private void callInTransaction(Job job, List<Row> rows, Runnable call) {
        var intact = new AtomicReference<BooleanSupplier>();
        Runnable work = () -> {
            intact.set(store.markTransaction());
            callUndoomed(job, call);
        };
        transactions.inNew(job.handler.timeout(), work, () -> acknowledge(job, rows, requireNonNull(intact.get())));
    }

    private void callUndoomed(Job job, Runnable call) {
        callInTime(job, call);
        if (transactions.isDoomed()) {
            throw new Transactions.CommitFailed(
                    new IllegalStateException("The handler returned, but its transaction was marked for rollback"));
        }
    }

    private void acknowledge(Job job, List<Row> rows, BooleanSupplier intact) {
        if (!intact.getAsBoolean()) {
            throw new Transactions.CommitFailed(new IllegalStateException("The database undid the handler's first"
                    + " writes. That follows a deadlock whose exception was caught: let it leave the handler."));
        }
        Runnable ifReplaced = () -> requireLane(job);
        Set<String> erased = transactions.erasedByHandler();
        List<Row> left = rows;
        if (!erased.isEmpty()) {
            Map<Boolean, List<Row>> byErased = rows.stream()
                    .collect(
                            partitioningBy(row -> erased.contains(row.envelope().deliveryId())));
            // The erasure has acknowledged these, unless a rollback to a savepoint has brought them back.
            store.acknowledge(requireNonNull(byErased.get(true)), ifReplaced);
            left = requireNonNull(byErased.get(false));
        }
        if (!store.acknowledge(left, ifReplaced)) {
            throw new EventChanged();
        }
    }

    /** A replaced row no longer blocks its lane in the store, so another node may have gone on with the next one. */
    private void requireLane(Job job) {
        if (!guard.holdsLease() || job.isCancelled()) {
            throw new LaneLost();
        }
    }

    private Outcome acknowledgeAlone(Job job, List<Row> rows) {
        outage.targetAnswered(job.queue);
        try {
            if (!store.acknowledge(rows)) {
                return new Outcome.Changed();
            }
            job.handler.invoker().acknowledged(rows);
            return new Outcome.Delivered();
        } catch (StoreException e) {
            outage.failed(e);
            return new Outcome.StoreFailed();
        }
    }

    private void callInTime(Job job, Runnable call) {
        if (job.turn != null && !job.turn.take()) {
            throw new Turn.Missed();
        }
        Throwable thrown = null;
        job.enterHandler(time.nanos());
        try {
            call.run();
        } catch (RuntimeException | Error e) {
            thrown = e;
        }
        if (job.leaveHandler(time.nanos())) {
            var timeout = new TimeoutException("The handler took longer than " + job.handler.timeout());
            if (thrown != null) {
                timeout.addSuppressed(thrown);
            }
            thrown = timeout;
        }
        if (job.isAborted()) {
            thrown = new InterruptedException("The application is stopping");
        }
        if (thrown != null) {
            throw failure(thrown);
        }
    }

    /** The outcome of a failure that the event did not cause, and that uses up no attempt. Empty for other failures. */
    private Optional<Outcome> uncountedOutcome(Job job, List<Row> rows, Throwable thrown) {
        if (thrown instanceof StoreException e) {
            outage.failedInAttempt(e);
        }
        if (Causes.find(thrown, Turn.Missed.class).isPresent()) {
            job.called = false;
            return Optional.of(new Outcome.Uncounted());
        }
        var unavailable = Causes.find(thrown, HandlerInvoker.TargetUnavailable.class);
        if (unavailable.isPresent()) {
            outage.targetFailed(job.queue, unavailable.get(), time.nanos());
            job.failures.add(unavailable.get());
            job.called = false;
            return Optional.of(new Outcome.StoreFailed());
        }
        Optional<RetryLater> retryLater = Causes.find(thrown, RetryLater.class);
        if (retryLater.isPresent()) {
            if (!retryLater.get().holdsOnlyThisEvent()) {
                return Optional.of(holds.holdQueue(job, rows, retryLater.get()));
            }
            // A batch is split, to find the event that the handler means.
            return rows.size() > 1
                    ? Optional.empty()
                    : Optional.of(holds.holdEvent(job, rows.get(0), retryLater.get()));
        }
        if (thrown instanceof LaneLost) {
            return Optional.of(new Outcome.Changed());
        }
        // If the row is unchanged after the rollback, the handler itself changed it, and would do so on every retry.
        if (thrown instanceof EventChanged) {
            return store.markStarted(rows, null) ? Optional.empty() : Optional.of(new Outcome.Changed());
        }
        // While the application stops, a handler may fail only because something that it uses has been shut down.
        boolean free =
                !guard.wantsWork() || (mayHaveOtherCause(job.handler, thrown) && outage.takeFreeRetry(rows.get(0)));
        return free ? Optional.of(new Outcome.Uncounted()) : Optional.empty();
    }

    /** An event that runs alone can lose a deadlock that only its handler's groups have brought about. */
    private static boolean mayHaveOtherCause(Handler handler, Throwable thrown) {
        boolean contended = thrown instanceof StoreException e && e.kind() == StoreException.Kind.CONTENDED;
        return (contended
                        || (handler.eventsPerTransaction() > 1 && Causes.lostDeadlock(thrown))
                        || Causes.lostConnection(thrown)
                        || Causes.find(thrown, OutOfMemoryError.class).isPresent())
                && Causes.find(thrown, PermanentFailure.class).isEmpty();
    }

    private static HandlerInvoker.Failed failure(Throwable thrown) {
        if (thrown instanceof HandlerInvoker.Failed failed) {
            return failed;
        }
        if (thrown instanceof Transactions.CommitFailed && thrown.getCause() != null) {
            return new HandlerInvoker.Failed(thrown.getCause(), COMMIT_FAILED, false);
        }
        return new HandlerInvoker.Failed(
                thrown,
                thrown instanceof StoreException || thrown instanceof EventChanged ? COMMIT_FAILED : HANDLER_FAILED,
                false);
    }

    /** Rolls back an attempt whose row was replaced, if this node may no longer own its lane. */
    private static final class LaneLost extends RuntimeException {
        private static final long serialVersionUID = 1;

        LaneLost() {
            super("The event was replaced, and another node may have taken over its lane", null, false, false);
        }
    }

    /** Rolls back an attempt whose row has changed. It is recorded only if the handler itself had changed the row. */
    private static final class EventChanged extends RuntimeException {
        private static final long serialVersionUID = 1;

        EventChanged() {
            super(
                    "The handler set aside or retried its own event, so that it could not be acknowledged, and all was"
                            + " rolled back. To give up its own event, throw PermanentFailure. To set aside a whole key,"
                            + " do so in an observer of DeadLettered.",
                    null,
                    false,
                    false);
        }
    }
}
