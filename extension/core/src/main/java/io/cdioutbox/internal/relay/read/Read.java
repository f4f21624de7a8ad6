package io.cdioutbox.internal.relay.read;

import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import java.util.List;
import java.util.Set;

/** One page to fetch from a queue. */
public sealed interface Read {

    int limit();

    List<Row> fetch(RowStore store, String queue);

    record Unordered(long firstId, Shards shards, Set<String> skippedHandlers, int limit) implements Read {
        @Override
        public List<Row> fetch(RowStore store, String queue) {
            return store.readUnordered(queue, firstId, shards, skippedHandlers, limit);
        }
    }

    /** One page of the full scan over the ordered lanes. */
    record Scan(long firstLane, long lastLane, int limit) implements Read {
        @Override
        public List<Row> fetch(RowStore store, String queue) {
            return store.readRange(queue, firstLane, lastLane, limit);
        }
    }

    /** Ordered lanes that a hint named, or that have more rows than were read. */
    record Direct(List<Long> lanes, int limit) implements Read {
        @Override
        public List<Row> fetch(RowStore store, String queue) {
            return lanes.size() == 1
                    ? store.readRange(queue, lanes.get(0), lanes.get(0), limit)
                    : store.readLanes(queue, lanes, limit);
        }
    }
}
