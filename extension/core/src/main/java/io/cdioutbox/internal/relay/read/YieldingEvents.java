package io.cdioutbox.internal.relay.read;

import io.cdioutbox.internal.relay.Relay;

import io.cdioutbox.internal.relay.delivery.RecentEvents;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.store.Row;
import java.util.List;
import java.util.Map;

/**
 * The events of one queue whose calls threw {@code RetryLater}. After the hold they let the others go first, or a few that
 * always throw it would stop the queue for good. Guarded by the dispatcher's lock.
 */
public final class YieldingEvents {
    /** How long the queue may be open before an event has its turn, even though others are still waiting. */
    private static final long LONGEST_YIELD = SECONDS.toNanos(30);

    private final Map<String, Long> turnAt = new RecentEvents<>();
    private final Map<String, Integer> batchLimits = new RecentEvents<>();
    private long openFor;
    private long seenOpenAt;

    /** Nothing tells which event of a batch was refused, so they come back in batches of half the size. */
    public void add(List<Row> call) {
        for (Row row : call) {
            turnAt.put(row.envelope().deliveryId(), openFor + LONGEST_YIELD);
            batchLimits.put(row.envelope().deliveryId(), Math.max(1, call.size() / 2));
        }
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

    /** Gives events their turn, and tells if there were any. It is called at each tick at least, while the queue is open. */
    public boolean release(boolean othersHaveStarted, long now) {
        openFor += Math.max(0, Math.min(now - seenOpenAt, 2 * Relay.TICK.toNanos()));
        seenOpenAt = now;
        int before = turnAt.size();
        for (var turns = turnAt.values().iterator();
                turns.hasNext() && (turns.next() <= openFor || othersHaveStarted); ) {
            turns.remove();
        }
        return turnAt.size() < before;
    }
}
