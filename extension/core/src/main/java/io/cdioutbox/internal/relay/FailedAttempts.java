package io.cdioutbox.internal.relay;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Failure;
import io.cdioutbox.PermanentFailure;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts a failed attempt: the row is postponed, or becomes a dead letter. Any thread may call it. */
final class FailedAttempts {
    private static final System.Logger LOG = System.getLogger(FailedAttempts.class.getName());
    private static final long BETWEEN_WARNINGS = MINUTES.toNanos(1);

    private final Relay.Parts parts;
    private final Map<String, Long> lastWarnings = new ConcurrentHashMap<>();

    FailedAttempts(Relay.Parts parts) {
        this.parts = parts;
    }

    Outcome record(Job job, Row row, Recipient.Failed failed) {
        Throwable cause = requireNonNull(failed.getCause());
        Outcome outcome = store(job.handler, row, failed, Causes.describe(cause));
        if (!(outcome instanceof Outcome.Unsettled)) {
            boolean last = outcome instanceof Outcome.Buried;
            job.failures.add(cause);
            warn(job.handler, row, last ? "is now a dead letter" : "will be retried", cause);
            parts.listener().failed(job.handler, row, cause, last);
        }
        return outcome;
    }

    private Outcome store(Handler handler, Row row, Recipient.Failed failed, Failure failure) {
        if (isLast(handler, row, failed)) {
            try {
                return bury(row, failure, failed.reason()) ? new Outcome.Buried() : new Outcome.Unsettled();
            } catch (Transactions.CommitFailed e) {
                // An observer of DeadLettered may have doomed the transaction. Backing off keeps that from spinning.
                warn(handler, row, "could not be made a dead letter", e);
            }
        }
        long dueAt = parts.time().millis() + handler.retry().delayMillis(row.attempts() + 1, parts.random());
        return parts.store().postpone(row, failure, dueAt) ? new Outcome.Postponed(dueAt) : new Outcome.Unsettled();
    }

    private static boolean isLast(Handler handler, Row row, Recipient.Failed failed) {
        if (failed.getCause() instanceof NodeCrashed && !NodeCrashed.suspects(row)) {
            return false; // It may only have run beside the culprit. From now on it runs apart from other suspects.
        }
        return Causes.find(failed, PermanentFailure.class).isPresent()
                || (failed.hopeless() && !Lanes.isOrdered(row.lane()))
                || handler.retry().isLast(row.attempts() + 1, row.lane());
    }

    private boolean bury(Row row, Failure failure, DeadLetter.Reason reason) {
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
            boolean buried = parts.store().bury(row, failure, reason);
            if (buried) {
                parts.listener().burying(letter, envelope.context());
            }
            return buried;
        });
    }

    /** Warns of each kind of trouble once a minute for each handler, since a dead endpoint fails every event. */
    private void warn(Handler handler, Row row, String fate, Throwable cause) {
        long now = parts.time().nanos();
        long warnedAt = lastWarnings.merge(
                handler.name() + fate, now, (last, unused) -> now - last > BETWEEN_WARNINGS ? now : last);
        LOG.log(warnedAt == now ? WARNING : DEBUG, () -> "Delivery %s to %s failed on attempt %d and %s:%s"
                .formatted(
                        row.envelope().deliveryId(), handler.name(), row.attempts() + 1, fate, Causes.forLog(cause)));
    }
}
