package io.cdioutbox.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * A row as it was read from its home lane. The queue, the lane and the id address it.
 *
 * @param revision raised by every failure and by every change of an operator's: the fence
 * @param attempts the failed attempts so far
 * @param dueAt the end of its backoff, or before any attempt of its delay, in milliseconds since the epoch; or 0
 * @param lastException the class name of the latest failure
 * @param startedBy the node that announced an attempt and has recorded no outcome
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

    /** When the backoff ends that holds up its lane, or 0. */
    public long backoffInLane() {
        return Lanes.isOrdered(lane()) && attempts > 0 ? dueAt : 0;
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
