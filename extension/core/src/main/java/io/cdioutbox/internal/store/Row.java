package io.cdioutbox.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * A row as it was read from the lane in which it runs. The queue, the lane and the id identify it.
 *
 * @param revision raised by every failure, hold and change by an operator, so that a stale copy changes nothing
 * @param attempts the failed attempts so far
 * @param dueAt when its backoff, its hold or its initial delay ends, in milliseconds since the epoch; or 0
 * @param lastException the class name of the latest failure
 * @param startedBy the node that has recorded the start of an attempt, and no outcome
 * @param size the {@link Body#size()}
 * @param body null if it is larger than {@link Body#INLINE_SIZE} and has not been fetched
 */
public record Row(
        long id,
        int revision,
        int attempts,
        long dueAt,
        @Nullable String lastException,
        @Nullable String startedBy,
        Envelope envelope,
        int size,
        @Nullable Body body) {

    public String queue() {
        return envelope.queue();
    }

    public long lane() {
        return envelope.homeLane();
    }

    /** Equal for rows that must run one after another: the ordered lane, or a negative number made from the id. */
    public long laneKey() {
        return Lanes.isOrdered(lane()) ? lane() : ~id;
    }

    public int shard() {
        return Shards.of(lane(), id);
    }

    /** The end of the backoff or the hold that blocks its lane. It is 0 or in the past if there is neither. */
    public long backoffInLane() {
        return Lanes.isOrdered(lane()) ? dueAt : 0;
    }

    public boolean isSameRevisionAs(Row other) {
        return id == other.id
                && revision == other.revision
                && envelope.deliveryId().equals(other.envelope.deliveryId());
    }

    public Row with(Body fetched) {
        return new Row(id, revision, attempts, dueAt, lastException, startedBy, envelope, size, fetched);
    }
}
