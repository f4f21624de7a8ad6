package io.cdioutbox.internal.relay.progress;

import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;
import io.cdioutbox.internal.relay.schedule.QueueActivity;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares one queue from one check to the next, to see whether it makes progress. One thread at a time uses it. */
final class QueueWatch {
    private final String queue;
    private final RowStore store;
    private final long threshold;
    private long outcomes;
    private @Nullable Row waiting;
    private long waitingSince;
    private long turn;
    private long handoversSince;
    private long lastHandoverAt;

    QueueWatch(String queue, RowStore store, Duration threshold, long now) {
        this.queue = queue;
        this.store = store;
        this.threshold = threshold.toNanos();
        this.lastHandoverAt = now - this.threshold;
    }

    /**
     * Finds a row that has been due for too long, in a shard that no node owns or in which this node gets nothing done.
     * A queue that makes progress costs no statement.
     */
    Optional<Row> findOverdueRow(QueueActivity activity, Shards ofOthers, long now, long nowMillis) {
        boolean progressed = activity.outcomes() != outcomes || activity.waitsForTurn();
        outcomes = activity.outcomes();
        Shards idle = Shards.ALL.without(ofOthers).without(progressed ? activity.owned() : Shards.NONE);
        var due = new DueRows(store, queue, idle, activity.longCalls(), nowMillis);
        Row before = waiting;
        if (idle.isEmpty()) {
            waiting = null;
        } else if (before == null || !due.stillHas(before)) {
            waiting = due.first().orElse(null);
        }
        if (waiting == null || before == null || !waiting.isSameRevisionAs(before)) {
            waitingSince = now;
        }
        return Optional.ofNullable(waiting).filter(row -> now - waitingSince >= threshold);
    }

    /** Whether nodes that lack each other's handlers have long been handing the whole queue back and forth. */
    boolean detectEndlessHandover(Optional<NodeAdvertisement.Need> latestNeed, long now) {
        long latest = latestNeed.map(NodeAdvertisement.Need::turn).orElse(0L);
        if (latest > turn) {
            handoversSince = now - lastHandoverAt < threshold ? handoversSince : now;
            lastHandoverAt = now;
        }
        turn = latest;
        return now - lastHandoverAt < threshold / 2 && lastHandoverAt - handoversSince >= threshold;
    }
}
