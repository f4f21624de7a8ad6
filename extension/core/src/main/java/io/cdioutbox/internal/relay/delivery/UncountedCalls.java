package io.cdioutbox.internal.relay.delivery;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Time;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.random.RandomGenerator;

/**
 * Tracks the calls of a handler that left no outcome in the store, and so used no attempt and set no backoff there. An
 * event that keeps having such calls is logged, and backs off in memory. Any thread may call it.
 */
public final class UncountedCalls {
    private static final System.Logger LOG = System.getLogger(UncountedCalls.class.getName());

    /** A lost connection or an operator's change mostly happens once, and is no reason to wait. */
    private static final int REPEATS_AT_ONCE = 2;

    /** Short, since the cause is mostly in the database, and delivery should go on soon after that is fixed. */
    private static final long LONGEST_BACKOFF_MILLIS = 30_000;

    /** An event that has had no such call for this long may be gone, or with another node. */
    private static final long KEPT_MILLIS = 600_000;

    /** Why a call left no outcome. */
    public enum Cause {
        CHANGED("the event was changed or removed during the call"),
        INTERRUPTED("the call lost a connection, a lock or its memory, or was cut short"),
        NOT_STORED("the database did not store the outcome"),
        /** The hold of the queue serves as the backoff, and is logged separately. */
        ASKED_TO_WAIT("its handler throws RetryLater");

        private final String text;

        Cause(String text) {
            this.text = text;
        }
    }

    private record Calls(String queue, Cause cause, int count, long firstAt, long lastAt, long notBefore) {}

    private final Time time;
    private final RandomGenerator random;
    private final Outage outage;
    private final EventLog log;
    private final LogThrottle throttle;
    private final Map<String, Calls> byEvent = new RecentEvents<>();
    private volatile boolean any;

    public UncountedCalls(Time time, RandomGenerator random, Outage outage, FailureListener listener) {
        this.log = new EventLog(listener);
        this.outage = outage;
        this.time = time;
        this.random = random;
        this.throttle = new LogThrottle(time);
    }

    public void add(Handler handler, Row row, Cause cause) {
        Calls calls = count(row, cause, (count, now) -> now + backoff(handler, count));
        long wait = calls.notBefore() - calls.lastAt();
        Level level = levelOf(calls);
        log.write(
                LOG,
                throttle.acquire(level, handler.name() + level),
                row,
                () -> ("Delivery %s to %s has had %d calls that used no"
                                + " attempt, the last because %s. If it still waits, it is called again in %d ms.")
                        .formatted(
                                row.envelope().deliveryId(), handler.name(), calls.count(), calls.cause().text, wait));
    }

    /** Counts the calls of rows that are held until the given time. */
    synchronized void askedToWait(List<Row> rows, long until) {
        rows.forEach(row -> count(row, Cause.ASKED_TO_WAIT, (count, now) -> until));
    }

    /** An outage is logged separately. So the first lost connections, which may be its start, are not. */
    private Level levelOf(Calls calls) {
        if (outage.isOngoing()) {
            return DEBUG;
        }
        return calls.count() > REPEATS_AT_ONCE ? WARNING : calls.cause() == Cause.CHANGED ? INFO : DEBUG;
    }

    private long backoff(Handler handler, long count) {
        return count <= REPEATS_AT_ONCE
                ? 0
                : Math.min(LONGEST_BACKOFF_MILLIS, handler.retry().delayMillis((int) count - REPEATS_AT_ONCE, random));
    }

    /** {@code nextCall} gives the time of the next call from the count and the time now. */
    private synchronized Calls count(Row row, Cause cause, LongBinaryOperator nextCall) {
        long now = time.millis();
        Calls before = byEvent.remove(row.envelope().deliveryId());
        int count = before == null ? 1 : before.count() + 1;
        long firstAt = before == null ? now : before.firstAt();
        var calls = new Calls(row.queue(), cause, count, firstAt, now, nextCall.applyAsLong(count, now));
        any = true;
        byEvent.put(row.envelope().deliveryId(), calls);
        return calls;
    }

    /** The end of a row's backoff in milliseconds since the epoch, or 0. */
    public long notBefore(Row row) {
        if (!any) {
            return 0;
        }
        synchronized (this) {
            Calls calls = byEvent.get(row.envelope().deliveryId());
            return calls == null || calls.count() <= REPEATS_AT_ONCE || calls.cause() == Cause.ASKED_TO_WAIT
                    ? 0
                    : calls.notBefore();
        }
    }

    public void delivered(List<Row> rows) {
        if (any) {
            synchronized (this) {
                rows.forEach(row -> byEvent.remove(row.envelope().deliveryId()));
                any = !byEvent.isEmpty();
            }
        }
    }

    public synchronized void dropOld() {
        long now = time.millis();
        byEvent.values().removeIf(calls -> now - calls.notBefore() > KEPT_MILLIS);
        any = !byEvent.isEmpty();
    }

    /** For each queue in which an event has been repeating for this long and still is, the cause. */
    public synchronized Map<String, String> repeatingFor(Duration duration) {
        long now = time.millis();
        var causes = new HashMap<String, String>();
        for (Calls calls : byEvent.values()) {
            if (calls.count() > REPEATS_AT_ONCE
                    && calls.lastAt() - calls.firstAt() >= duration.toMillis()
                    && now - calls.notBefore() < LONGEST_BACKOFF_MILLIS) {
                causes.put(calls.queue(), calls.cause().text);
            }
        }
        return causes;
    }
}
