package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.relay.cluster.LeaseGuard;

import io.cdioutbox.internal.relay.Relay;

import io.cdioutbox.internal.relay.cluster.QueueMigrations;

import static io.cdioutbox.DeadLetter.Reason.COMMIT_FAILED;
import static io.cdioutbox.DeadLetter.Reason.HANDLER_FAILED;
import static java.lang.System.Logger.Level.INFO;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Takes a job's rows to their handler and decides each one's {@link Outcome}. Any thread may call it. */
public final class DeliveryExecutor {
    private static final System.Logger LOG = System.getLogger(DeliveryExecutor.class.getName());
    private static final Duration SHORTEST_HOLD = Duration.ofMillis(100);
    private static final Duration LONGEST_HOLD = Duration.ofDays(3650);

    private final String node;
    private final Store store;
    private final Transactions transactions;
    private final Time time;
    private final LeaseGuard tenure;
    private final Outage outage;
    private final QueueMigrations moves;
    private final FailedAttempts failedAttempts;
    private final UncountedCalls unrecorded;
    private final LogThrottle throttle;

    public DeliveryExecutor(String node, Relay.Parts parts, LeaseGuard tenure, Outage outage, QueueMigrations moves, UncountedCalls unrecorded) {
        this.node = node;
        this.store = parts.store();
        this.transactions = parts.transactions();
        this.time = parts.time();
        this.tenure = tenure;
        this.outage = outage;
        this.moves = moves;
        this.unrecorded = unrecorded;
        this.throttle = new LogThrottle(time);
        this.failedAttempts = new FailedAttempts(parts);
    }

    /** If the store fails, this throws, and the rows that are not settled by then are {@link Outcome.Interrupted}. */
    public void run(Job job) {
        try {
            deliver(job, fetchRunnable(job));
        } catch (RuntimeException | Error e) {
            job.interrupt();
            throw e;
        } finally {
            if (!tenure.isStopping()) {
                job.forEachUnrecordedCall((row, cause) -> unrecorded.add(job.handler, row, cause));
            }
        }
    }

    /** The job's rows with their bodies, up to the first of each lane that is gone or must wait. */
    private List<Row> fetchRunnable(Job job) {
        var rows = new ArrayList<Row>(job.rows.size());
        for (Row row : job.rows) {
            if (!(job.outcomeOfLane(row) instanceof Outcome.Delivered)) {
                continue;
            }
            Optional<Row> whole =
                    row.body() != null ? Optional.of(row) : store.body(row).map(row::with);
            if (whole.isEmpty()) {
                job.settle(List.of(row), new Outcome.Unsettled());
            } else if (moves.mustWait(job.handler, whole.get())) {
                job.settle(List.of(row), new Outcome.Deferred());
            } else {
                rows.add(whole.get());
            }
        }
        return rows;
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
        if (failure.isPresent() && rows.size() > 1) {
            new BatchSplitter(
                            job,
                            part -> attempt(job, part),
                            (row, shared) -> job.settle(List.of(row), failedAttempts.recordShared(job, row, shared)))
                    .split(rows, failure.get());
        }
    }

    /** Calls the handler once, and returns a failure that is the events' own. Only a failed batch stays unsettled. */
    private Optional<HandlerInvoker.Failed> attempt(Job job, List<Row> rows) {
        if (!tenure.mayStartWork() || job.isWithdrawn() || (job.announced && !store.markStarted(rows, node))) {
            job.settle(rows, new Outcome.Excused());
            return Optional.empty();
        }
        Throwable thrown;
        try {
            job.settle(rows, call(job, rows));
            return Optional.empty();
        } catch (Throwable e) { // Other JVM languages throw checked exceptions undeclared.
            thrown = e;
        }
        Optional<Outcome> excuse = excuse(job, rows, thrown);
        HandlerInvoker.Failed failure = failure(thrown);
        if (excuse.isEmpty() && rows.size() == 1) {
            job.settle(rows, failedAttempts.record(job, rows.get(0), failure));
        } else if (job.announced) {
            store.markStarted(rows, null);
        }
        excuse.ifPresent(outcome -> job.settle(outcome instanceof Outcome.Held ? job.rows : rows, outcome));
        return excuse.isPresent() ? Optional.empty() : Optional.of(failure);
    }

    private Outcome call(Job job, List<Row> rows) {
        Handler handler = job.handler;
        job.called = true;
        if (handler.transactional()) {
            handler.invoker().invoke(rows, call -> callInTransaction(job, rows, call));
            return new Outcome.Delivered();
        }
        handler.invoker().invoke(rows, call -> callInTime(job, call));
        return job.sharesAcknowledgement() ? new Outcome.Handled() : acknowledgeAlone(rows);
    }

    /** Deleting last holds no lock during the call, and is the fence: a row that changed rolls the writes back. */
    private void callInTransaction(Job job, List<Row> rows, Runnable call) {
        var intact = new AtomicReference<BooleanSupplier>();
        Runnable work = () -> {
            intact.set(store.markTransaction());
            callInTime(job, call);
            if (transactions.isDoomed()) {
                throw new Transactions.CommitFailed(
                        new IllegalStateException("The handler returned, but its transaction was marked for rollback"));
            }
        };
        transactions.inNew(job.handler.timeout(), work, () -> acknowledge(rows, requireNonNull(intact.get())));
    }

    private void acknowledge(List<Row> rows, BooleanSupplier intact) {
        if (!intact.getAsBoolean()) {
            throw new Transactions.CommitFailed(new IllegalStateException("The database undid the handler's first"
                    + " writes. That follows a deadlock whose exception was caught: let it leave the handler."));
        }
        if (!store.acknowledge(rows)) {
            throw new EventChanged();
        }
    }

    private Outcome acknowledgeAlone(List<Row> rows) {
        try {
            return store.acknowledge(rows) ? new Outcome.Delivered() : new Outcome.Unsettled();
        } catch (StoreException e) {
            outage.failed(e);
            return new Outcome.Interrupted();
        }
    }

    private void callInTime(Job job, Runnable call) {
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

    /** The outcome of a failure that is not the event's fault, and so uses up no attempt. */
    private Optional<Outcome> excuse(Job job, List<Row> rows, Throwable thrown) {
        if (thrown instanceof StoreException e) {
            outage.failedInAttempt(e);
        }
        Optional<RetryLater> rest = Causes.find(thrown, RetryLater.class);
        if (rest.isPresent()) {
            return Optional.of(hold(job, rows, rest.get()));
        }
        // If the rollback has undone the change, it was the handler's own, and every further call would repeat it.
        if (thrown instanceof EventChanged) {
            return store.markStarted(rows, null) ? Optional.empty() : Optional.of(new Outcome.Unsettled());
        }
        // A handler that fails while the application stops may only have missed what was taken away from under it.
        boolean blameless = !tenure.wantsWork() || (mayBeAnothersFault(thrown) && outage.pardons(rows.get(0)));
        return blameless ? Optional.of(new Outcome.Excused()) : Optional.empty();
    }

    private Outcome hold(Job job, List<Row> rows, RetryLater request) {
        Duration asked = request.delay().isZero() ? job.handler.retry().initialDelay() : request.delay();
        Duration delay = Collections.min(List.of(Collections.max(List.of(asked, SHORTEST_HOLD)), LONGEST_HOLD));
        long until = time.millis() + delay.toMillis();
        store.hold(job.queue.name, until);
        job.failures.add(request);
        job.askedForHold = rows;
        unrecorded.askedToWait(rows, until);
        LOG.log(
                throttle.level(INFO, job.handler.name()),
                () -> "%s threw RetryLater for delivery %s: the queue %s waits for %s"
                        .formatted(job.handler.name(), rows.get(0).envelope().deliveryId(), job.queue.name, delay));
        return new Outcome.Held(until);
    }

    private static boolean mayBeAnothersFault(Throwable thrown) {
        boolean contended = thrown instanceof StoreException e && e.kind() == StoreException.Kind.CONTENDED;
        return (contended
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
