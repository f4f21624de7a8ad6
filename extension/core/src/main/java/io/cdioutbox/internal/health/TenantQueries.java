package io.cdioutbox.internal.health;

import io.cdioutbox.internal.relay.schedule.StatementLimit;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * Runs the queries of all tenants a few at a time, so that a report on hundreds needs few threads. A slow query stops
 * counting, so a database that hangs holds up no other. Any thread may call it.
 */
final class TenantQueries implements Executor {
    private static final int AT_ONCE = 4;

    private final Executor workers;
    private final StatementLimit running = new StatementLimit(AT_ONCE, Duration.ofSeconds(1));
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    TenantQueries(Executor workers) {
        this.workers = workers;
    }

    @Override
    public synchronized void execute(Runnable query) {
        waiting.add(query);
        startWaiting();
    }

    /** Call it for each report too: while all running queries hang, none ends and starts the next. */
    synchronized void startWaiting() {
        long now = System.nanoTime();
        while (!waiting.isEmpty() && running.hasRoom(now)) {
            Runnable query = waiting.element();
            workers.execute(() -> run(query, now));
            waiting.remove();
            running.begin(now);
        }
    }

    private void run(Runnable query, long begunAt) {
        try {
            query.run();
        } finally {
            synchronized (this) {
                running.end(begunAt);
                startWaiting();
            }
        }
    }
}
