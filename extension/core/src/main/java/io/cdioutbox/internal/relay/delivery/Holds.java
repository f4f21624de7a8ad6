package io.cdioutbox.internal.relay.delivery;

import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.RetryLater;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Stores the wait that a handler asks for with {@link RetryLater}. Any thread may call it. */
final class Holds {
    private static final System.Logger LOG = System.getLogger(Holds.class.getName());

    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofDays(3650);

    private final RowStore store;
    private final Time time;
    private final UncountedCalls uncounted;
    private final EventLog log;
    private final LogThrottle throttle;

    Holds(RowStore store, Time time, UncountedCalls uncounted, EventLog log) {
        this.store = store;
        this.time = time;
        this.uncounted = uncounted;
        this.log = log;
        this.throttle = new LogThrottle(time);
    }

    /** Whether the handler threw {@link RetryLater#thisEvent}. */
    static boolean isForOneEvent(Throwable thrown) {
        return Causes.find(thrown, RetryLater.class)
                .filter(RetryLater::holdsOnlyThisEvent)
                .isPresent();
    }

    Outcome holdQueue(Job job, List<Row> rows, RetryLater request) {
        Duration delay = delayOf(job, request);
        long until = time.millis() + delay.toMillis();
        store.hold(job.queue, until);
        job.failures.add(request);
        job.askedForHold = rows;
        uncounted.askedToWait(rows, until);
        report(job, rows.get(0), "the queue " + job.queue, delay);
        return new Outcome.Held(until);
    }

    /** The job records no failure: a handler may well ask one event to wait many times, while all else works. */
    Outcome holdEvent(Job job, Row row, RetryLater request) {
        Duration delay = delayOf(job, request);
        long until = time.millis() + delay.toMillis();
        if (!store.holdEvent(row, until)) {
            return new Outcome.Changed();
        }
        report(job, row, "this event", delay);
        return new Outcome.EventHeld(until);
    }

    private static Duration delayOf(Job job, RetryLater request) {
        Duration asked = request.delay().isZero() ? job.handler.retry().initialDelay() : request.delay();
        return Collections.min(List.of(Collections.max(List.of(asked, SHORTEST)), LONGEST));
    }

    private void report(Job job, Row row, String held, Duration delay) {
        log.write(
                LOG,
                throttle.acquire(INFO, job.handler.name() + held),
                row,
                () -> "%s threw RetryLater for delivery %s: %s waits for %s"
                        .formatted(job.handler.name(), row.envelope().deliveryId(), held, delay));
    }
}
