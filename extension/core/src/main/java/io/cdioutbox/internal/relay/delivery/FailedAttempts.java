package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.relay.Relay;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Failure;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import org.jspecify.annotations.Nullable;

/** Counts a failed attempt: the row is postponed, or becomes a dead letter. Any thread may call it. */
final class FailedAttempts {
    private static final System.Logger LOG = System.getLogger(FailedAttempts.class.getName());

    private final Relay.Parts parts;
    private final LogThrottle throttle;

    FailedAttempts(Relay.Parts parts) {
        this.parts = parts;
        this.throttle = new LogThrottle(parts.time());
    }

    Outcome record(Job job, Row row, HandlerInvoker.Failed failed) {
        return record(job, row, failed, isLast(job.handler, row, failed));
    }

    /** Counts the failure of a batch for one of its rows. That is never its last, since it may not be at fault. */
    Outcome recordShared(Job job, Row row, HandlerInvoker.Failed failed) {
        return record(job, row, failed, false);
    }

    private Outcome record(Job job, Row row, HandlerInvoker.Failed failed, boolean givesUp) {
        Throwable cause = requireNonNull(failed.getCause());
        Failure failure = cause instanceof NodeCrashed crash ? crash.asStored() : Causes.describe(cause);
        Outcome outcome = store(job.handler, row, failure, givesUp ? failed.reason() : null);
        if (!(outcome instanceof Outcome.Unsettled)) {
            boolean last = outcome instanceof Outcome.Buried;
            job.failures.add(cause);
            job.recordedFailures++;
            warn(job.handler, row, last ? "is now a dead letter" : "will be retried", cause);
            parts.listener().failed(job.handler, row, cause, last);
        }
        return outcome;
    }

    /** With a reason, the row becomes a dead letter. */
    private Outcome store(Handler handler, Row row, Failure failure, DeadLetter.@Nullable Reason reason) {
        if (reason != null) {
            try {
                return deadLetter(row, failure, reason) ? new Outcome.Buried() : new Outcome.Unsettled();
            } catch (Transactions.CommitFailed | StoreException e) {
                // An observer may have doomed the transaction, or the letter was refused. Then the row backs off.
                if (e instanceof StoreException store && store.kind() == StoreException.Kind.UNREACHABLE) {
                    throw e;
                }
                warn(handler, row, "could not be made a dead letter", e);
            }
        }
        long dueAt = parts.time().millis() + handler.retry().delayMillis(row.attempts() + 1, parts.random());
        return parts.store().postpone(row, failure, dueAt) ? new Outcome.Postponed(dueAt) : new Outcome.Unsettled();
    }

    private static boolean isLast(Handler handler, Row row, HandlerInvoker.Failed failed) {
        if (failed.getCause() instanceof NodeCrashed && !NodeCrashed.suspects(row)) {
            return false; // It may only have run beside the culprit. From now on it runs apart from other suspects.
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
        return parts.transactions().inAny(() -> {
            boolean deadLettered = parts.store().deadLetter(row, failure, reason);
            if (deadLettered) {
                parts.listener().deadLettering(letter, envelope.context());
            }
            return deadLettered;
        });
    }

    private void warn(Handler handler, Row row, String fate, Throwable cause) {
        LOG.log(throttle.level(WARNING, handler.name() + fate), () -> "Delivery %s to %s failed on attempt %d and %s:%s"
                .formatted(
                        row.envelope().deliveryId(), handler.name(), row.attempts() + 1, fate, Causes.forLog(cause)));
    }
}
