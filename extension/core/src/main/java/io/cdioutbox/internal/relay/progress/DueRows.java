package io.cdioutbox.internal.relay.progress;

import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Searches the store for a row of one queue that could run now. It does not rely on what the relay has in memory.
 *
 * @param shards where to look
 * @param running the {@link Row#laneKey} of each lane whose head is in a long call, and so is being delivered
 */
record DueRows(RowStore store, String queue, Shards shards, Set<Long> running, long nowMillis) {

    /** The search gives up after this many blocked lanes. The health check reports blocked lanes anyway. */
    private static final int LANES_SEARCHED = Shards.COUNT + 20;

    /** Whether a row that was found before is still waiting in its lane, unchanged. */
    boolean stillHas(Row row) {
        List<Row> found = Lanes.isOrdered(row.lane())
                ? store.readRange(queue, row.lane(), row.lane(), 1)
                : store.readUnordered(queue, row.id(), Shards.ALL, Set.of(), 1);
        return found.stream().anyMatch(other -> other.isSameRevisionAs(row) && isDue(other));
    }

    Optional<Row> first() {
        return firstUnordered().or(this::firstOrdered).or(this::firstParked);
    }

    private Optional<Row> firstUnordered() {
        return store.readUnordered(queue, 0, shards, Set.of(), running.size() + 1).stream()
                .filter(this::isDue)
                .findFirst();
    }

    private Optional<Row> firstOrdered() {
        long lane = 0;
        for (int i = 0; i < LANES_SEARCHED + running.size() && lane >= 0; i++) {
            Shards ahead = shards.from(Shards.of(lane, 0));
            Optional<Row> head =
                    ahead.isEmpty() ? Optional.empty() : head(Math.max(lane, ahead.firstLane()), ahead.lastLane());
            if (head.isEmpty() || isDue(head.get())) {
                return head;
            }
            lane = head.get().lane() + 1;
        }
        return Optional.empty();
    }

    private Optional<Row> firstParked() {
        return head(Lanes.parkedUntil(0), Lanes.parkedUntil(nowMillis));
    }

    private Optional<Row> head(long firstLane, long lastLane) {
        return store.readRange(queue, firstLane, lastLane, 1).stream().findFirst();
    }

    private boolean isDue(Row row) {
        return shards.has(row.shard()) && row.backoffInLane() <= nowMillis && !running.contains(row.laneKey());
    }
}
