package io.cdioutbox.internal.relay.schedule;

import java.time.Duration;
import java.util.ArrayDeque;

/**
 * Limits how many statements run at once in all stores together, so that hundreds of stores need few threads. A slow
 * statement stops counting, so a database that hangs holds up no other. Guarded by its owner's lock.
 */
public final class StatementLimit {
    private final int limit;
    private final long slow;
    /** When each running statement began, oldest first. */
    private final ArrayDeque<Long> running = new ArrayDeque<>();

    StatementLimit(int limit) {
        this(limit, Duration.ofMillis(200));
    }

    public StatementLimit(int limit, Duration slow) {
        this.limit = limit;
        this.slow = slow.toNanos();
    }

    public boolean hasRoom(long now) {
        while (running.size() >= limit && now - running.getFirst() >= slow) {
            running.removeFirst();
        }
        return running.size() < limit;
    }

    public void begin(long now) {
        running.addLast(now);
    }

    public void end(long begunAt) {
        running.removeFirstOccurrence(begunAt);
    }

    void clear() {
        running.clear();
    }
}
