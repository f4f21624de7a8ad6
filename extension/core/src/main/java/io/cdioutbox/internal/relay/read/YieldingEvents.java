package io.cdioutbox.internal.relay.read;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.relay.delivery.RecentEvents;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Time;
import java.util.List;
import java.util.Map;

/**
 * The events of one queue whose calls threw {@code RetryLater}. After the hold they let the other events go first.
 * Otherwise a few that always throw it would stop the queue for good.
 */
public final class YieldingEvents {
    /** How long the queue may be open before an event has its turn, even though others are still waiting. */
    private static final long LONGEST_YIELD = SECONDS.toNanos(30);

    private final Map<String, Long> turnAt = new RecentEvents<>();
    private final Map<String, Integer> batchLimits = new RecentEvents<>();
    private long openFor;
    private long seenOpenAt;

    /** It is not known which event of a batch was refused, so they are retried in batches of half the size. */
    public void add(List<Row> call) {
        for (Row row : call) {
            turnAt.put(row.envelope().deliveryId(), openFor + LONGEST_YIELD);
        }
        halveBatches(call);
    }

    /** Has the events of a call retried in batches of half its size. */
    public void halveBatches(List<Row> call) {
        for (Row row : call) {
            batchLimits.put(row.envelope().deliveryId(), Math.max(1, call.size() / 2));
        }
    }

    /** Has events run alone until they are delivered. */
    public void runAlone(List<Row> rows) {
        rows.forEach(row -> batchLimits.put(row.envelope().deliveryId(), 1));
    }

    public boolean any() {
        return !turnAt.isEmpty();
    }

    boolean contains(Row row) {
        return any() && turnAt.containsKey(row.envelope().deliveryId());
    }

    /** The most events for a batch that has this row. */
    public int batchLimit(Row row) {
        return batchLimits.isEmpty()
                ? Integer.MAX_VALUE
                : batchLimits.getOrDefault(row.envelope().deliveryId(), Integer.MAX_VALUE);
    }

    public void delivered(List<Row> rows) {
        if (!batchLimits.isEmpty()) {
            rows.forEach(row -> batchLimits.remove(row.envelope().deliveryId()));
        }
    }

    /** Lets events run again, and returns whether there were any. Call it at every tick while the queue is open. */
    public boolean release(boolean othersHaveStarted, long now) {
        openFor += Math.max(0, Math.min(now - seenOpenAt, 2 * Time.TICK.toNanos()));
        seenOpenAt = now;
        int before = turnAt.size();
        for (var turns = turnAt.values().iterator();
                turns.hasNext() && (turns.next() <= openFor || othersHaveStarted); ) {
            turns.remove();
        }
        return turnAt.size() < before;
    }
}
