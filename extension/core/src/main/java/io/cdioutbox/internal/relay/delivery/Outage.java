package io.cdioutbox.internal.relay.delivery;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tracks whether one store is failing, and logs the start and the end of that. Any thread may call it.
 */
public final class Outage {
    private static final System.Logger LOG = System.getLogger(Outage.class.getName());
    private static final int FREE_RETRIES_PER_EVENT = 2;

    /** Why a queue's events could not cross, with the monotonic times of the first and the last failure in a row. */
    public record TargetFailure(String reason, long since, long lastAt) {}

    private final String suffix;
    private final Map<String, TargetFailure> unavailableTargets = new HashMap<>();
    private final Map<String, Integer> freeRetries = new RecentEvents<>();
    private boolean ongoing;
    private boolean failedSinceLastPoll;
    private long lockFailures;

    public Outage(StoreId store) {
        suffix = StoreNames.suffix(store);
    }

    /** One of the relay's own statements failed. */
    public synchronized void failed(Throwable cause) {
        if (cause instanceof StoreException store && store.kind() == StoreException.Kind.CONTENDED) {
            lockFailures++;
            return;
        }
        report(cause);
        freeRetries.clear();
    }

    /** As {@link #failed}, for a statement on a handler's connection, which that handler may have broken. */
    synchronized void failedInAttempt(StoreException cause) {
        if (cause.kind() == StoreException.Kind.CONTENDED) {
            lockFailures++;
        } else if (cause.kind() == StoreException.Kind.UNREACHABLE) {
            report(cause);
        }
    }

    /** A queue's events could not cross to another store. */
    synchronized void targetFailed(String queue, HandlerInvoker.TargetUnavailable cause, long now) {
        String reason = String.valueOf(cause.getMessage());
        TargetFailure before = unavailableTargets.get(queue);
        unavailableTargets.put(queue, new TargetFailure(reason, before == null ? now : before.since(), now));
        if (before == null) {
            LOG.log(WARNING, () -> "Events wait in " + queue + suffix + ": " + reason + '.' + Causes.forLog(cause));
        }
    }

    synchronized void targetAnswered(String queue) {
        if (unavailableTargets.remove(queue) != null) {
            LOG.log(INFO, () -> "The events in " + queue + suffix + " cross to their store again");
        }
    }

    /** Empty unless the last try to carry a queue's events to another store failed. */
    public synchronized Optional<TargetFailure> unavailableTarget(String queue) {
        return Optional.ofNullable(unavailableTargets.get(queue));
    }

    /** How many statements have not got a lock so far. */
    public synchronized long lockFailures() {
        return lockFailures;
    }

    private void report(Throwable cause) {
        if (!ongoing) {
            LOG.log(
                    WARNING,
                    () -> "The outbox cannot use its storage" + suffix + ", and keeps trying:" + Causes.forLog(cause));
        }
        ongoing = true;
        failedSinceLastPoll = true;
    }

    /** An outage ends after a poll interval with no failure, since a pool discards broken connections one by one. */
    public synchronized void polled() {
        if (ongoing && !failedSinceLastPoll) {
            LOG.log(INFO, "The outbox can use its storage" + suffix + " again");
            ongoing = false;
        }
        failedSinceLastPoll = false;
    }

    public synchronized boolean isOngoing() {
        return ongoing;
    }

    /**
     * Returns whether an attempt that lost a connection or a lock goes uncounted. The connection may have been to
     * another database, or the handler may break it every time. So an event's free retries run out, unless the relay's
     * own statements fail too.
     */
    synchronized boolean takeFreeRetry(Row row) {
        return freeRetries.merge(row.envelope().deliveryId(), 1, Integer::sum) <= FREE_RETRIES_PER_EVENT;
    }
}
