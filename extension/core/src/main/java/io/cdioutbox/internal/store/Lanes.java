package io.cdioutbox.internal.store;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The numbers in a row's {@code lane} column, which are part of the stored format. They sort a queue into three
 * regions, so that one index serves every read: parked rows by due time, unordered rows, and the ordered lanes.
 */
public final class Lanes {

    /** The rows that keep no order. */
    public static final long UNORDERED = -1;

    /** The one lane of a FIFO queue. */
    public static final long FIFO = 0;

    private static final long NULL_KEY = 1;

    private Lanes() {}

    /** The lane of a key: 63 bits of the SHA-256 of its UTF-16 units. Keys that collide merely share a lane. */
    public static long ofKey(@Nullable String key) {
        if (key == null) {
            return NULL_KEY;
        }
        var units = ByteBuffer.allocate(key.length() * Character.BYTES);
        units.asCharBuffer().put(key);
        return ByteBuffer.wrap(Sha256.newDigest().digest(units.array())).getLong() >>> 1;
    }

    /** The lane in which a delayed row, or an unordered one in a backoff, waits until it is due. */
    public static long parkedUntil(long epochMillis) {
        return Long.MIN_VALUE + Math.max(0, Math.min(epochMillis, Long.MAX_VALUE - 1));
    }

    public static boolean isOrdered(long lane) {
        return lane >= FIFO;
    }
}
