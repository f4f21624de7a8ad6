package io.cdioutbox.internal.relay.read;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/**
 * The ordered lanes whose first row is in a backoff. Knowing them saves useless reads, and starts retries on time.
 * Lanes beyond the limit are left to the full scans.
 */
final class BlockedLanes {
    private static final int LIMIT = 10_000;

    private record Blocked(long dueAt, long lane) {}

    private final Map<Long, Blocked> byLane = new HashMap<>();
    private final TreeSet<Blocked> byDueTime =
            new TreeSet<>(Comparator.comparingLong(Blocked::dueAt).thenComparingLong(Blocked::lane));

    void block(long lane, long dueAt) {
        unblock(lane);
        if (byLane.size() < LIMIT) {
            var blocked = new Blocked(dueAt, lane);
            byLane.put(lane, blocked);
            byDueTime.add(blocked);
        }
    }

    void unblock(long lane) {
        Blocked blocked = byLane.isEmpty() ? null : byLane.remove(lane);
        if (blocked != null) {
            byDueTime.remove(blocked);
        }
    }

    boolean contains(long lane) {
        return byLane.containsKey(lane);
    }

    void releaseDue(long nowMillis, LongConsumer released) {
        while (!byDueTime.isEmpty() && byDueTime.first().dueAt() <= nowMillis) {
            long lane = byDueTime.first().lane();
            unblock(lane);
            released.accept(lane);
        }
    }

    void clear() {
        byLane.clear();
        byDueTime.clear();
    }
}
