package io.cdioutbox.internal.history;

import io.cdioutbox.internal.relay.schedule.StatementLimit;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Lets only a few tenants archive at once, since each holds a thread and a batch in memory. The others wait without a
 * thread. A slow run stops counting, so a database or sink that hangs does not keep its turn. Any thread may call it.
 */
final class TenantTurns {
    private static final int AT_ONCE = 4;

    private final StatementLimit running = new StatementLimit(AT_ONCE, Duration.ofSeconds(10));

    /** What resumes the archival of each waiting tenant, in the order of their turns. */
    private final Set<Runnable> waiting = new LinkedHashSet<>();

    /**
     * Runs the work now if there is room. If there is none, or if the work returns false since it has given way, then
     * {@code resume} is called when it is this tenant's turn.
     */
    void run(BooleanSupplier work, Runnable resume) {
        long now = System.nanoTime();
        if (!begin(now, resume)) {
            return;
        }
        boolean done = true;
        try {
            done = work.getAsBoolean();
        } finally {
            end(now, done ? List.of() : List.of(resume)).ifPresent(Runnable::run);
        }
    }

    /** Whether a long run should give way after its current batch. */
    synchronized boolean isWanted() {
        return !waiting.isEmpty();
    }

    synchronized void forget(Runnable resume) {
        waiting.remove(resume);
    }

    private synchronized boolean begin(long now, Runnable resume) {
        if (!running.hasRoom(now)) {
            waiting.add(resume);
            return false;
        }
        waiting.remove(resume);
        running.begin(now);
        return true;
    }

    private synchronized Optional<Runnable> end(long begunAt, List<Runnable> unfinished) {
        running.end(begunAt);
        waiting.addAll(unfinished);
        Optional<Runnable> next = waiting.stream().findFirst();
        next.ifPresent(waiting::remove);
        return next;
    }
}
