package io.cdioutbox.internal.relay;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.schedule.DispatchTally;
import io.cdioutbox.internal.relay.schedule.PeriodicTask;
import io.cdioutbox.internal.relay.schedule.StorePlanner;
import io.cdioutbox.internal.relay.schedule.StoreScheduler;
import io.cdioutbox.internal.relay.schedule.StoreServices;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Carries out {@code Outbox.dispatch}: has the due events of some queues delivered now. Any thread may call it. */
record DispatchRunner(
        boolean worker,
        StoreServices store,
        LeaseGuard guard,
        StoreScheduler scheduler,
        Poll poll,
        Heartbeat heartbeat) {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final Duration WAIT_FOR_SHARDS = Duration.ofSeconds(2);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);

    List<DispatchResult> run(Collection<String> queues) throws InterruptedException {
        var tally = new DispatchTally(queues, store.time().millis());
        scheduler.change(planner -> planner.beginDispatch(tally));
        try {
            runOrThrow(poll.task);
            runOrThrow(heartbeat.task);
            scheduler.await(planner -> heartbeat.ownsItsShare(), WAIT_FOR_SHARDS);
            poll.skipScanDelay();
            runOrThrow(poll.task);
            if (!awaitDelivery(tally)) {
                throw new IllegalStateException("The dispatch was cut short, since the outbox is stopping, is"
                        + " suspended, lost its database or has a stuck handler. What it did not deliver is kept.");
            }
            return tally.results();
        } finally {
            scheduler.change(planner -> planner.endDispatch(tally));
            if (!worker) {
                // This heartbeat gives the shards up. Until then the node would go on to deliver later commits.
                runAndWait(heartbeat.task);
            }
        }
    }

    /** Waits for as long as the handlers keep within their timeouts. Returns false if the dispatch was cut short. */
    private boolean awaitDelivery(DispatchTally tally) throws InterruptedException {
        Set<String> queues = store.withFormerQueues(tally.queues());
        Predicate<StorePlanner> cannotGoOn = planner -> !guard.wantsWork()
                || planner.isClosed()
                || tally.hasTargetFailed()
                || (store.outage().isOngoing() && planner.anyQueueWaitsForPoll())
                || planner.cannotReserve(queues)
                || heartbeat.isFailing();
        while (!scheduler.await(
                planner -> planner.isIdle(queues) || tally.isOvertaken() || cannotGoOn.test(planner), BETWEEN_CHECKS)) {
            if (!scheduler.overdue(LONGEST_WAIT, queues::contains).isEmpty()) {
                return false;
            }
        }
        return !scheduler.read(cannotGoOn::test);
    }

    private void runOrThrow(PeriodicTask task) throws InterruptedException {
        if (!runAndWait(task)) {
            throw new IllegalStateException(
                    "The outbox's storage has not answered for " + LONGEST_WAIT.toSeconds() + " s");
        }
        scheduler.node.lastFailure(task).ifPresent(failure -> {
            throw new IllegalStateException("The outbox cannot use its storage", failure);
        });
    }

    /** Waits for a run that begins after this call. Returns false if the wait timed out. */
    private boolean runAndWait(PeriodicTask task) throws InterruptedException {
        long run = scheduler.node.runNow(task);
        return scheduler.await(
                planner -> scheduler.node.hasEnded(task, run) || planner.isClosed() || guard.isStopping(),
                LONGEST_WAIT);
    }
}
