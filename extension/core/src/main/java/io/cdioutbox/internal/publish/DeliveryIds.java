package io.cdioutbox.internal.publish;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes UUIDs of version 7, which ascend on one node. Lists are sorted by time and then by id, so events of the same
 * millisecond appear in the order in which they were fired.
 */
final class DeliveryIds {
    private static final int COUNTER_BITS = 12;
    private static final AtomicLong LAST = new AtomicLong();

    private DeliveryIds() {}

    static String next() {
        long earliest = System.currentTimeMillis() << COUNTER_BITS;
        long tick = LAST.updateAndGet(last -> Math.max(last + 1, earliest));
        long timeVersionCounter = (tick >>> COUNTER_BITS << 16) | 0x7000 | (tick & 0xFFF);
        return new UUID(timeVersionCounter, UUID.randomUUID().getLeastSignificantBits()).toString();
    }
}
