package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;

/**
 * Limits how many statements run at once in all stores together, so that hundreds of stores need few threads. A slow
 * statement stops counting, so a database that hangs holds up no other. Guarded by the scheduler's lock.
 */
final class StatementLimit {
    private static final long SLOW = MILLISECONDS.toNanos(200);

    private final int limit;
    /** When each running statement began, oldest first. */
    private final ArrayDeque<Long> running = new ArrayDeque<>();

    StatementLimit(int limit) {
        this.limit = limit;
    }

    boolean hasRoom(long now) {
        while (running.size() >= limit && now - running.getFirst() >= SLOW) {
            running.removeFirst();
        }
        return running.size() < limit;
    }

    void begin(long now) {
        running.addLast(now);
    }

    void end(long begunAt) {
        running.removeFirstOccurrence(begunAt);
    }

    void clear() {
        running.clear();
    }
}
