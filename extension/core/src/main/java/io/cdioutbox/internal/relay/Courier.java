package io.cdioutbox.internal.relay;

import static io.cdioutbox.DeadLetter.Reason.COMMIT_FAILED;
import static io.cdioutbox.DeadLetter.Reason.HANDLER_FAILED;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Takes a job's rows to their handler and decides each one's {@link Outcome}. It keeps no state of its own. */
final class Courier {
    private static final Duration LONGEST_HOLD = Duration.ofDays(3650);

    private final String node;
    private final Store store;
    private final Transactions transactions;
    private final Time time;
    private final Tenure tenure;
    private final Outage outage;
    private final Moves moves;
    private final FailedAttempts failedAttempts;

    Courier(String node, Relay.Parts parts, Tenure tenure, Outage outage, Moves moves) {
        this.node = node;
        this.store = parts.store();
        this.transactions = parts.transactions();
        this.time = parts.time();
        this.tenure = tenure;
        this.outage = outage;
        this.moves = moves;
        this.failedAttempts = new FailedAttempts(parts);
    }

    void run(Job job) {
        try {
            List<Row> rows = fetchRunnable(job);
            if (rows.isEmpty()) {
                return;
            }
            Row first = rows.get(0);
            if (first.startedBy() != null && !first.startedBy().equals(node)) {
                job.settle(rows, failedAttempts.record(job, first, failure(new NodeCrashed())));
            } else {
                deliver(job, rows);
            }
        } catch (RuntimeException | Error e) {
            outage.failed(e);
            job.settle(job.rows, new Outcome.Interrupted());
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

    /** Attempts the rows together, and if that fails in halves, until the failing row stands alone. */
    private void deliver(Job job, List<Row> rows) {
        if (!tenure.mayStartWork() || (job.announced && !store.markStarted(rows, node))) {
            job.settle(rows, new Outcome.Unsettled());
            return;
        }
        Throwable thrown;
        try {
            job.settle(rows, attempt(job, rows));
            return;
        } catch (Throwable e) { // Other JVM languages throw checked exceptions undeclared.
            thrown = e;
        }
        Optional<Outcome> excuse = excuse(job, rows.get(0), thrown);
        if (excuse.isEmpty() && rows.size() == 1) {
            job.settle(rows, failedAttempts.record(job, rows.get(0), failure(thrown)));
            return;
        }
        if (job.announced) {
            store.markStarted(rows, null);
        }
        if (excuse.isPresent()) {
            job.settle(excuse.get() instanceof Outcome.Held ? job.rows : rows, excuse.get());
            return;
        }
        int half = rows.size() / 2;
        deliver(job, rows.subList(0, half));
        List<Row> rest = job.stillRunnable(rows.subList(half, rows.size()));
        if (!rest.isEmpty()) {
            deliver(job, rest);
        }
    }

    private Outcome attempt(Job job, List<Row> rows) {
        Handler handler = job.handler;
        if (handler.transactional()) {
            handler.recipient().receive(rows, call -> callInTransaction(job, rows, call));
            return new Outcome.Delivered();
        }
        handler.recipient().receive(rows, call -> callInTime(job, call));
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
            throw new Superseded();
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
            throw new Superseded();
        }
        if (thrown != null) {
            throw failure(thrown);
        }
    }

    /** The outcome of a failure that is not the event's fault, and so uses up no attempt. */
    private Optional<Outcome> excuse(Job job, Row row, Throwable thrown) {
        if (thrown instanceof StoreException e && e.kind() == StoreException.Kind.UNREACHABLE) {
            outage.report(e);
        }
        Optional<RetryLater> rest = Causes.find(thrown, RetryLater.class);
        if (rest.isPresent()) {
            Duration delay = rest.get().delay().isZero()
                    ? job.handler.retry().initialDelay()
                    : rest.get().delay();
            long until = time.millis() + (delay.compareTo(LONGEST_HOLD) < 0 ? delay : LONGEST_HOLD).toMillis();
            store.hold(row.queue(), until);
            job.failures.add(rest.get());
            return Optional.of(new Outcome.Held(until));
        }
        // A handler that fails while the application stops may only have missed what was taken away from under it.
        boolean blameless = thrown instanceof Superseded
                || !tenure.wantsWork()
                || (mayBeTheStoresFault(thrown) && outage.pardons(row));
        return blameless ? Optional.of(new Outcome.Unsettled()) : Optional.empty();
    }

    private static boolean mayBeTheStoresFault(Throwable thrown) {
        boolean contended = thrown instanceof StoreException e && e.kind() == StoreException.Kind.CONTENDED;
        return (contended || Causes.lostConnection(thrown))
                && Causes.find(thrown, PermanentFailure.class).isEmpty();
    }

    private static Recipient.Failed failure(Throwable thrown) {
        if (thrown instanceof Recipient.Failed failed) {
            return failed;
        }
        if (thrown instanceof Transactions.CommitFailed && thrown.getCause() != null) {
            return new Recipient.Failed(thrown.getCause(), COMMIT_FAILED, false);
        }
        return new Recipient.Failed(thrown, thrown instanceof StoreException ? COMMIT_FAILED : HANDLER_FAILED, false);
    }

    /** Rolls back an attempt that no longer has a say. */
    private static final class Superseded extends RuntimeException {
        private static final long serialVersionUID = 1;

        Superseded() {
            super(null, null, false, false);
        }
    }
}
