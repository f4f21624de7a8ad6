package io.cdioutbox.internal.relay.delivery;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Failure;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreNames;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Counts a failed attempt: the row is postponed, or becomes a dead letter. Any thread may call it. */
public final class FailedAttempts {
    private static final System.Logger LOG = System.getLogger(FailedAttempts.class.getName());

    final EventLog log;

    private final RowStore store;
    private final Transactions transactions;
    private final Time time;
    private final RandomGenerator random;
    private final FailureListener listener;
    private final LogThrottle throttle;
    private final String suffix;

    public FailedAttempts(
            StoreId id,
            RowStore store,
            Transactions transactions,
            Time time,
            RandomGenerator random,
            FailureListener listener) {
        this.store = store;
        this.transactions = transactions;
        this.time = time;
        this.random = random;
        this.listener = listener;
        this.log = new EventLog(listener);
        this.suffix = StoreNames.suffix(id);
        this.throttle = new LogThrottle(time);
    }

    Outcome record(Job job, Row row, HandlerInvoker.Failed failed) {
        return record(job, row, failed, isLast(job.handler, row, failed));
    }

    /**
     * Counts the failure of a batch for one of its rows. It is never the last attempt: another row may be the cause.
     */
    Outcome recordShared(Job job, Row row, HandlerInvoker.Failed failed) {
        return record(job, row, failed, false);
    }

    /**
     * A queue that has a rate allows a job one call. So the rows of its failed batch go back to the queue, and no
     * attempt is counted until one fails alone.
     */
    void splitLater(Job job, List<Row> batch, HandlerInvoker.Failed failed) {
        job.toSplit = batch;
        job.called = false;
        job.settle(batch, new Outcome.Uncounted());
        Throwable cause = requireNonNull(failed.getCause());
        if (Causes.find(failed, RetryLater.class).isEmpty()) {
            job.failures.add(cause);
            warn(job.handler, batch.get(0), "its batch will be split", cause);
        }
    }

    private Outcome record(Job job, Row row, HandlerInvoker.Failed failed, boolean givesUp) {
        Throwable cause = requireNonNull(failed.getCause());
        Failure failure = cause instanceof NodeCrashed crash ? crash.asStored() : Causes.describe(cause);
        Failure stored = store.shareFrames(failure, Causes.frameLines(cause)::contains);
        Outcome outcome = write(job.handler, row, stored, givesUp ? failed.reason() : null);
        if (!(outcome instanceof Outcome.Changed)) {
            boolean last = outcome instanceof Outcome.DeadLettered;
            job.failures.add(cause);
            job.recordedFailures++;
            if (BatchSplitter.mayBeAnOutage(failed) && !(cause instanceof NodeCrashed)) {
                job.failedLikeOutage(row);
            }
            warn(job.handler, row, last ? "is now a dead letter" : "will be retried", cause);
            listener.failed(job.handler, row, cause, last);
        }
        return outcome;
    }

    /** With a reason, the row becomes a dead letter. */
    private Outcome write(Handler handler, Row row, Failure failure, DeadLetter.@Nullable Reason reason) {
        if (reason != null) {
            try {
                return deadLetter(row, failure, reason) ? new Outcome.DeadLettered() : new Outcome.Changed();
            } catch (Transactions.CommitFailed | StoreException e) {
                // An observer marked the transaction for rollback, or the database refused the dead letter. The row
                // then backs off like any other.
                if (e instanceof StoreException refusal && refusal.kind() == StoreException.Kind.UNREACHABLE) {
                    throw e;
                }
                warn(handler, row, "could not be made a dead letter", e);
            }
        }
        long dueAt = time.millis() + handler.retry().delayMillis(row.attempts() + 1, random);
        return store.postpone(row, failure, dueAt) ? new Outcome.Postponed(dueAt) : new Outcome.Changed();
    }

    private static boolean isLast(Handler handler, Row row, HandlerInvoker.Failed failed) {
        if (failed.getCause() instanceof NodeCrashed && !NodeCrashed.wasRunningInCrash(row)) {
            // Another event may have caused the crash. From now on this one is retried apart from the others.
            return false;
        }
        return Causes.find(failed, PermanentFailure.class).isPresent()
                || (failed.hopeless() && !Lanes.isOrdered(row.lane()))
                || handler.retry().isLast(row.attempts() + 1, row.lane());
    }

    private boolean deadLetter(Row row, Failure failure, DeadLetter.Reason reason) {
        Envelope envelope = row.envelope();
        var letter = new DeadLettered(
                envelope.deliveryId(),
                envelope.queue(),
                envelope.handler(),
                envelope.type(),
                requireNonNull(row.body()).key(),
                row.attempts() + 1,
                reason,
                failure.exception());
        return transactions.inAny(() -> {
            boolean deadLettered = store.deadLetter(row, failure, reason);
            if (deadLettered) {
                listener.deadLettering(letter, envelope.context());
            }
            return deadLettered;
        });
    }

    private void warn(Handler handler, Row row, String result, Throwable cause) {
        log.write(
                LOG,
                throttle.acquire(WARNING, handler.name() + result),
                row,
                () -> "Delivery %s to %s failed on attempt %d and %s:%s"
                        .formatted(
                                row.envelope().deliveryId(),
                                handler.name() + suffix,
                                row.attempts() + 1,
                                result,
                                Causes.forLog(cause)));
    }
}
