package io.cdioutbox.internal.relay.progress;

import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;

import io.cdioutbox.internal.relay.cluster.ClusterView;

import io.cdioutbox.internal.relay.schedule.QueueState;

import io.cdioutbox.internal.relay.read.Lane;

import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Store;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells, from one check to the next, whether one queue stands still or crawls. One thread at a time uses it. */
final class QueueWatch {
    private final String queue;
    private final Store store;
    private final long patience;
    private long outcomes;
    private @Nullable Row waiting;
    private long waitingSince;
    private long turn;
    private long changingHandsSince;
    private long changedHandsAt;

    /**
     * What this node was doing in the queue at a check.
     *
     * @param outcomes as {@link QueueState#outcomes}
     * @param longCalls the {@link Lane#key} of each lane that is in a call, of a job that ran at the check before
     */
    record Activity(Shards owned, long outcomes, Set<Long> longCalls) {}

    QueueWatch(String queue, Store store, Duration patience, long now) {
        this.queue = queue;
        this.store = store;
        this.patience = patience.toNanos();
        this.changedHandsAt = now - this.patience;
    }

    /**
     * A row that has been due for too long, in a shard where this node gets nothing done or that no node has. A queue that
     * is moving costs no statement.
     */
    Optional<Row> overdueRow(Activity activity, Shards ofOthers, long now, long nowMillis) {
        boolean moved = activity.outcomes() != outcomes;
        outcomes = activity.outcomes();
        Shards idle = Shards.ALL.without(ofOthers).without(moved ? activity.owned() : Shards.NONE);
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
        return Optional.ofNullable(waiting).filter(row -> now - waitingSince >= patience);
    }

    /** Whether nodes that lack each other's handlers have long been handing the whole queue back and forth. */
    boolean keepsChangingHands(ClusterView others, long now) {
        long latest = others.latestNeed(queue).map(NodeAdvertisement.Need::turn).orElse(0L);
        if (latest > turn) {
            changingHandsSince = now - changedHandsAt < patience ? changingHandsSince : now;
            changedHandsAt = now;
        }
        turn = latest;
        return now - changedHandsAt < patience / 2 && changedHandsAt - changingHandsSince >= patience;
    }
}
