package io.cdioutbox.internal.store;

/**
 * A set of a queue's shards, the parts in which nodes share it. An ordered lane belongs to a shard by range, and an
 * unordered row by its id modulo {@link #COUNT}, which is prime so that ids taken in steps still spread.
 *
 * @param bits bit {@code n} is set if shard {@code n} is in the set
 */
public record Shards(long bits) {
    public static final int COUNT = 61;
    public static final Shards NONE = new Shards(0);
    public static final Shards ALL = new Shards((1L << COUNT) - 1);

    private static final long LANES_PER_SHARD = Long.MAX_VALUE / COUNT + 1;

    public static int of(long lane, long id) {
        return (int) (Lanes.isOrdered(lane) ? lane / LANES_PER_SHARD : id % COUNT);
    }

    /** The lowest ordered lane of these shards, of which there must be one. */
    public long firstLane() {
        return Long.numberOfTrailingZeros(bits) * LANES_PER_SHARD;
    }

    /** The highest ordered lane of these shards. */
    public long lastLane() {
        int end = Long.SIZE - Long.numberOfLeadingZeros(bits);
        return end == COUNT ? Long.MAX_VALUE : end * LANES_PER_SHARD - 1;
    }

    /** These shards from the given one on. */
    public Shards from(int shard) {
        return new Shards(bits & -1L << shard);
    }

    public boolean has(int shard) {
        return (bits >>> shard & 1) != 0;
    }

    public int size() {
        return Long.bitCount(bits);
    }

    public boolean isEmpty() {
        return bits == 0;
    }

    public Shards with(int shard) {
        return new Shards(bits | 1L << shard);
    }

    public Shards or(Shards other) {
        return new Shards(bits | other.bits);
    }

    public Shards and(Shards other) {
        return new Shards(bits & other.bits);
    }

    public Shards without(Shards other) {
        return new Shards(bits & ~other.bits);
    }

    /** One character for each shard, which is {@code 1} if it is among these. */
    public String asDigits() {
        var digits = new StringBuilder(COUNT);
        for (int shard = 0; shard < COUNT; shard++) {
            digits.append(has(shard) ? '1' : '0');
        }
        return digits.toString();
    }
}
