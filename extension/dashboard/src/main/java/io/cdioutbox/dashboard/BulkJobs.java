package io.cdioutbox.dashboard;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * This node's latest jobs in one store, guarded by this object's lock. Only one runs at a time, because the application shares the
 * executor.
 */
final class BulkJobs {
    private static final int KEPT = 20;

    private final Executor executor;
    private final Deque<BulkJob> latestFirst = new ArrayDeque<>();

    BulkJobs(Executor executor) {
        this.executor = executor;
    }

    synchronized void start(BulkJob job) {
        if (running().isPresent()) {
            throw HttpException.conflict("Another change to many events is running. Wait for it, or stop it.");
        }
        executor.execute(job);
        latestFirst.addFirst(job);
        if (latestFirst.size() > KEPT) {
            latestFirst.removeLast();
        }
    }

    synchronized Optional<BulkJob> running() {
        return latestFirst.stream().filter(BulkJob::isRunning).findFirst();
    }

    synchronized BulkJob get(String id) {
        return latestFirst.stream()
                .filter(job -> job.id().equals(id))
                .findFirst()
                .orElseThrow(() -> HttpException.notFound(
                        "This node has no job \"" + id + "\". Only the node that started a job knows its progress."));
    }
}
