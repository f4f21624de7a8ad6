package io.cdioutbox.internal.relay.schedule;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.store.StoreNames;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Slows one queue of one store to a few probes a second while all of its calls on this node fail. It lets go at the
 * first call that succeeds, or when nothing is left to probe. Guarded by the scheduler's lock.
 */
final class Brake {
    private static final System.Logger LOG = System.getLogger(Brake.class.getName());

    private static final int FAILED_EVENTS = 200;
    private static final long BETWEEN_PROBES = MILLISECONDS.toNanos(200);
    private static final long BETWEEN_SEARCHES = SECONDS.toNanos(1);
    private static final long LONGEST_IDLE = SECONDS.toNanos(3);

    private final String queue;
    private final StoreServices store;
    private final LogThrottle throttle;
    /** The delivery ids of the events that have failed since the last success. */
    private final Set<String> failed = new HashSet<>();

    private final List<Runnable> logLines = new ArrayList<>(0);
    private boolean engaged;
    private Level levelOfRelease = INFO;
    private long nextProbeAt;
    private long nextSearchAt;
    private long lastJobEndedAt;
    private boolean probedSinceSearch;

    Brake(String queue, StoreServices store) {
        this.queue = queue + StoreNames.suffix(store.id());
        this.store = store;
        throttle = new LogThrottle(store.time());
    }

    boolean isEngaged() {
        return engaged;
    }

    void jobEnded(Job job) {
        if (job.succeeded) {
            release("a call has succeeded");
        } else if (!engaged && store.worker() && job.handler.pacing().brake()) {
            job.failedLikeOutage.forEach(row -> failed.add(row.envelope().deliveryId()));
            if (failed.size() >= FAILED_EVENTS) {
                engage();
            }
        }
        if (engaged) {
            lastJobEndedAt = store.time().nanos();
        }
    }

    /** With nothing to probe, it could not notice that the receiver has returned. */
    void queueIsIdle(long now) {
        if (engaged && now - lastJobEndedAt >= LONGEST_IDLE) {
            release("no event may run now");
        }
    }

    private void engage() {
        engaged = true;
        nextSearchAt = store.time().nanos();
        nextProbeAt = nextSearchAt + BETWEEN_PROBES;
        probedSinceSearch = true;
        // Where good events are mixed with very many bad ones, the brake may engage every second.
        Level level = throttle.acquire(WARNING, queue);
        levelOfRelease = level == WARNING ? INFO : DEBUG;
        log(
                level,
                "The brake slows the queue " + queue + " to a few calls a second, since the calls for " + failed.size()
                        + " events have failed in a row. It lets go when a call succeeds.");
    }

    /** Lets go if it is engaged, and counts the failures anew. */
    void release(String reason) {
        if (engaged) {
            log(levelOfRelease, "The brake has let go of the queue " + queue + ": " + reason + '.');
        }
        engaged = false;
        if (!failed.isEmpty()) {
            failed.clear();
        }
    }

    boolean allowsProbe(long now) {
        return now - nextProbeAt >= 0;
    }

    void probeBegins(long now) {
        nextProbeAt = now + BETWEEN_PROBES;
        probedSinceSearch = true;
    }

    boolean wantsSearch(long now) {
        return probedSinceSearch && now - nextSearchAt >= 0;
    }

    void searchBegins(long now) {
        nextSearchAt = now + BETWEEN_SEARCHES;
        probedSinceSearch = false;
    }

    private void log(Level level, String line) {
        logLines.add(() -> LOG.log(level, line));
    }

    /** A logger may block, so the lines are written outside the lock. */
    void addLogging(List<Task> tasks) {
        if (!logLines.isEmpty()) {
            List<Runnable> lines = List.copyOf(logLines);
            logLines.clear();
            tasks.add(new Task(store.outage(), null, () -> lines.forEach(Runnable::run), failure -> {}));
        }
    }
}
