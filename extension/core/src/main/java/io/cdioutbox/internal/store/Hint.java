package io.cdioutbox.internal.store;

/**
 * Where a commit may have left rows. A hint only ever leads to a read, so a false one does no harm.
 *
 * @param value what its kind says
 */
public record Hint(String queue, Kind kind, long value) {

    /** The hint for a new row whose id is {@code firstId} or higher. */
    public static Hint of(NewRow row, long firstId) {
        Envelope envelope = row.envelope();
        if (row.notBefore() != 0) {
            return new Hint(envelope.queue(), Kind.PARKED, row.notBefore());
        }
        return Lanes.isOrdered(envelope.homeLane())
                ? new Hint(envelope.queue(), Kind.LANE, envelope.homeLane())
                : new Hint(envelope.queue(), Kind.UNORDERED, firstId);
    }

    public static Hint anywhere(String queue) {
        return new Hint(queue, Kind.ANYWHERE, 0);
    }

    public enum Kind {
        /** In the ordered lane {@code value}. */
        LANE,
        /** Among the unordered rows, from the id {@code value} on. */
        UNORDERED,
        /** Parked until the time {@code value}. */
        PARKED,
        /** In too many places to name. */
        ANYWHERE
    }
}
