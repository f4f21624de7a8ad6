package io.cdioutbox.internal.relay.read;

import io.cdioutbox.internal.store.Row;
import java.time.Duration;
import java.util.ArrayDeque;

/** The rows in memory that must run one after another: a prefix of an ordered lane, or one unordered row. */
public final class Lane {
    /** A row that has waited longer in memory must be checked: an operator on another node may have changed it. */
    private static final long FRESH_FOR = Duration.ofSeconds(1).toNanos();

    final long key;
    final int shard;
    private final long readAt;
    final ArrayDeque<Row> waiting = new ArrayDeque<>(1);

    /** Whether rows of it are with a worker, or await their acknowledgement. */
    boolean busy;

    /** Whether the store may hold rows of it beyond those in memory. */
    boolean more;

    Lane(Row head, long readAt) {
        this.key = head.laneKey();
        this.shard = head.shard();
        this.readAt = readAt;
    }

    public boolean isStale(long now) {
        return now - readAt > FRESH_FOR;
    }

    public Row head() {
        return waiting.getFirst();
    }
}
