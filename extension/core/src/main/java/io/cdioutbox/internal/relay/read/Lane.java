package io.cdioutbox.internal.relay.read;

import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import java.util.ArrayDeque;

/** The rows in memory that must run one after another: a prefix of an ordered lane, or one unordered row. */
public final class Lane {
    final long key;
    final int shard;
    public final long readAt;
    public final ArrayDeque<Row> waiting = new ArrayDeque<>(1);

    /** Whether rows of it are with a worker, or await their acknowledgement. */
    boolean busy;

    /** Whether the store may hold rows of it beyond those in memory. */
    boolean more;

    Lane(Row head, long readAt) {
        this.key = keyOf(head);
        this.shard = Shards.of(head.lane(), head.id());
        this.readAt = readAt;
    }

    /** An ordered lane's number, or the complement of an unordered row's id, which is negative. */
    public static long keyOf(Row row) {
        return Lanes.isOrdered(row.lane()) ? row.lane() : ~row.id();
    }
}
