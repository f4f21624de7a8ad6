package io.cdioutbox.internal.relay.read;

import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/** One page to fetch from a queue. */
public sealed interface Read {

    int limit();

    List<Row> fetch(RowStore store, String queue);

    /** A read that may share its statement with those of other queues. */
    sealed interface Shareable extends Read {
        QueuePage asPage(String queue);
    }

    /** It is shared only if it skips no handler. */
    record Unordered(long firstId, Shards shards, Set<String> skippedHandlers, int limit) implements Shareable {
        @Override
        public QueuePage asPage(String queue) {
            return new QueuePage(queue, List.of(Lanes.UNORDERED), firstId, shards, limit);
        }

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
    record Direct(List<Long> lanes, int limit) implements Shareable {
        @Override
        public QueuePage asPage(String queue) {
            return new QueuePage(queue, lanes, 0, Shards.ALL, limit);
        }

        @Override
        public List<Row> fetch(RowStore store, String queue) {
            return lanes.size() == 1
                    ? store.readRange(queue, lanes.get(0), lanes.get(0), limit)
                    : store.readLanes(queue, lanes, limit);
        }
    }

    /** The next probes of a braked queue: the newest and the oldest rows that may run, in turn, each from its own lane. */
    record Probes(Shards shards, long nowMillis, boolean oldestFirst) implements Read {
        private static final int OF_EACH = 32;

        /** Zero, since the page ends within each of its lanes. */
        @Override
        public int limit() {
            return 0;
        }

        @Override
        public List<Row> fetch(RowStore store, String queue) {
            List<Row> oldest = store.readOldest(queue, shards, nowMillis, OF_EACH);
            List<Row> newest = store.readNewest(queue, shards, nowMillis, OF_EACH);
            List<List<Row>> ends = oldestFirst ? List.of(oldest, newest) : List.of(newest, oldest);
            var byLane = new LinkedHashMap<Long, Row>();
            for (int i = 0; i < OF_EACH; i++) {
                for (List<Row> rows : ends) {
                    if (i < rows.size()) {
                        byLane.putIfAbsent(rows.get(i).laneKey(), rows.get(i));
                    }
                }
            }
            return List.copyOf(byLane.values());
        }
    }
}
