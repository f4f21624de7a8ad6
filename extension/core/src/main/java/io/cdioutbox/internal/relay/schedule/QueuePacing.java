package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.read.Lane;
import io.cdioutbox.internal.relay.read.Read;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies the rate and the {@link Brake} to one queue of one store. Rows that wait for either stay in memory, where the
 * lanes take turns, and a job checks such rows before it calls. Guarded by the scheduler's lock.
 */
final class QueuePacing {
    /** How long before its turn a batch is filled up. */
    private static final long REFILL_AHEAD = MILLISECONDS.toNanos(250);
    /** With fewer lanes than this, the probes reach each within a second, and no search is needed. */
    private static final int LANES_WORTH_A_SEARCH = 5;

    final Brake brake;

    private final QueueState queue;
    private final RateLimiters limiters;
    /** The rate of the handler that is next, and how many events it takes in one call. */
    private @Nullable RateLimiter rate;

    private int batchSize = 1;
    private boolean startedSinceScan = true;

    QueuePacing(QueueState queue, RateLimiters limiters) {
        this.queue = queue;
        this.limiters = limiters;
        brake = new Brake(queue.name, queue.store.services);
    }

    /** A dispatch asks for one attempt at everything that is due, so the brake does not apply to it. */
    boolean isBraking() {
        return brake.isEngaged() && !queue.store.isDispatching(queue.name);
    }

    boolean allowsJob(long now) {
        return (rate == null || rate.hasTurn()) && (!isBraking() || brake.allowsProbe(now));
    }

    /** Notes which handler is next, and returns whether its rate allows a job. */
    boolean allows(Handler handler) {
        rate = limiters.of(handler);
        batchSize = handler.takesBatches() ? handler.batchSize() : 1;
        return rate == null || rate.hasTurn();
    }

    /** Whether rows stay in memory, however long they have waited. A batch that has room is read again instead. */
    boolean keepsOldRows() {
        return isBraking() || (rate != null && queue.buffer.waitingRows() >= batchSize);
    }

    void jobBegins(Job job, long now) {
        startedSinceScan = true;
        job.turn = rate == null ? null : rate.grant();
        if (brake.isEngaged()) {
            brake.probeBegins(now);
        }
    }

    void jobEnded(Job job) {
        if (job.turn != null) {
            job.turn.drop();
        }
        brake.jobEnded(job);
    }

    /** Whether a poll should start a scan. It would only read the rows again that wait for their turn. */
    boolean takeScan() {
        boolean wanted = rate == null || startedSinceScan || !queue.hasReadyRows();
        startedSinceScan = false;
        return wanted;
    }

    @Nullable
    Read beginSearch(long now, long nowMillis) {
        if (!isBraking() || !brake.wantsSearch(now) || queue.buffer.readyLanes() < LANES_WORTH_A_SEARCH) {
            return null;
        }
        Read search = queue.reader.beginSearch(queue.owned(), now, nowMillis);
        if (search != null) {
            brake.searchBegins(now);
        }
        return search;
    }

    /** Call it while the queue is open, before its reads are planned. */
    void addTasks(List<Task> tasks, long now) {
        if (rate == null) {
            return;
        }
        rate.addTasks(tasks, queue.hasReadyRows());
        if (!keepsOldRows() && rate.untilTurn() <= REFILL_AHEAD) {
            Lane first = queue.buffer.firstReady(row -> true);
            if (first != null && first.isStale(now)) {
                queue.buffer.forgetWaiting();
                queue.reader.scan(true);
            }
        }
    }

    /** Whether rows are ready, and wait only because it is not yet their turn. */
    boolean waitsForTurn(long now) {
        return queue.hasReadyRows()
                && ((rate != null && rate.untilTurn() > 0) || (isBraking() && !brake.allowsProbe(now)));
    }

    boolean cannotReserve() {
        return rate != null && rate.reservation.isFailing();
    }

    /** Whether rows are ready, and nothing happens until a failed reservation is tried again. */
    boolean waitsForDefaultStore() {
        return rate != null
                && rate.reservation.isFailing()
                && !rate.reservation.isStoring()
                && queue.hasReadyRows()
                && rate.isWorthWaitingFor();
    }

    /** Whether nothing is under way, and the next turn is so far away that others should not wait for it. */
    boolean isBetweenTurns() {
        return rate != null
                && queue.hasReadyRows()
                && !queue.reader.isUnderWay()
                && !queue.buffer.hasBusyLanes()
                && !rate.isWorthWaitingFor();
    }
}
