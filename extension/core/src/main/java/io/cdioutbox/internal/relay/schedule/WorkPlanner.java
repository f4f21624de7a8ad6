package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.delivery.Group;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.delivery.Outcome;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the queues of all stores do next, and holds what they share: the slots, the memory for rows and the
 * shards that this node owns. Only the {@link Scheduler} keeps a reference to it, and passes it to callbacks under its
 * lock.
 */
public final class WorkPlanner {
    private static final long MEMORY_FOR_ROWS = 24 << 20;
    private static final int READS_AT_ONCE = 8;

    /** {@code leftByCrash} is kept for the queues of a store that starts later. */
    private record Ownership(Shards shards, Shards leftByCrash) {
        static final Ownership NONE = new Ownership(Shards.NONE, Shards.NONE);
    }

    final ConcurrencyLimiter limiter;
    final RateLimiters rates;
    final StatementLimit reads = new StatementLimit(READS_AT_ONCE);
    final Set<StorePlanner> stores = new LinkedHashSet<>();
    /** The queues that may have something to do. The one that started a job longest ago comes first. */
    final Set<QueueState> active = new LinkedHashSet<>();
    /** Counts the calls of {@link #addDue}. */
    long step;

    private final Time time;
    private final LeaseGuard guard;
    /** By their keys in a lease. */
    private final Map<String, Ownership> owned = new HashMap<>();

    public WorkPlanner(String node, Time time, LeaseGuard guard, ConcurrencyLimiter limiter) {
        this.time = time;
        this.guard = guard;
        this.limiter = limiter;
        rates = new RateLimiters(node);
    }

    /** Drops the rows that wait in memory, and has the running jobs start no further call. */
    public void cancelWork() {
        stores.forEach(store -> store.activateAll().forEach(QueueState::cancelWork));
    }

    /** Interrupts the running handlers. */
    public void abortJobs() {
        limiter.running().forEach(Job::abort);
    }

    /** Lets other workers have the lanes that wait in a group behind a slow call. */
    void takeBackFromSlowGroups(long now) {
        limiter.forEachRunning((job, queue) -> {
            if (job.group != null && now - job.startedAt > Group.TIME_LIMIT.toNanos()) {
                job.group.takeBack().forEach(row -> queue.settle(row, new Outcome.Left()));
                active.add(queue);
            }
        });
    }

    public boolean hasRunningJobs() {
        return !limiter.running().isEmpty();
    }

    public boolean isStoringReservations() {
        return rates.anyIsStoring();
    }

    Shards owned(String leaseKey) {
        return owned.getOrDefault(leaseKey, Ownership.NONE).shards();
    }

    void own(String leaseKey, Shards shards, Shards leftByCrash) {
        Ownership before = owned.getOrDefault(leaseKey, Ownership.NONE);
        if (!shards.equals(before.shards())) {
            owned.put(leaseKey, new Ownership(shards, before.leftByCrash().or(leftByCrash)));
            stores.forEach(store -> store.own(leaseKey, shards, leftByCrash));
        }
    }

    /** Gives a new queue the shards that this node owns already. */
    void applyOwnership(QueueState queue) {
        Ownership ownership = owned.getOrDefault(queue.leaseKey, Ownership.NONE);
        queue.own(ownership.shards(), ownership.leftByCrash());
    }

    /** For each key of the lease, the union of what {@code shards} gives for its queues. */
    Map<String, Shards> shardsByKey(Function<QueueState, Shards> shards) {
        var union = new HashMap<String, Shards>();
        for (StorePlanner store : stores) {
            for (QueueState queue : store.queues()) {
                if (queue.hasRows()) {
                    union.merge(queue.leaseKey, shards.apply(queue), Shards::or);
                }
            }
        }
        return union;
    }

    Shards slowShards(QueueState queue) {
        return limiter.slowShards(queue, time.nanos());
    }

    boolean mayRunExclusiveTasks(StorePlanner store) {
        return guard.mayStartWork()
                && owned(QueueKeys.ofExclusiveTasks(store.services.id())).has(0);
    }

    /** Whether slow calls have taken the last slot, while a queue has events ready and no call at all. */
    boolean isStarvingAQueue() {
        return limiter.isAtCeiling()
                && active.stream()
                        .anyMatch(queue ->
                                queue.running == 0 && queue.hasReadyRows() && !queue.pacing.waitsForTurn(time.nanos()));
    }

    /** Starts again as a node that owns nothing until its next heartbeat. None of its tasks may be under way. */
    void reset() {
        stores.forEach(StorePlanner::reset);
        active.clear();
        owned.clear();
        limiter.clear();
        rates.reset();
        reads.clear();
    }

    /** Adds every task that may start now. Jobs come first, since a worker that asks runs the first task itself. */
    void addDue(List<Task> tasks) {
        rates.addReleases(tasks, guard.wantsWork());
        if (active.isEmpty()) {
            return;
        }
        step++;
        long now = time.nanos();
        boolean mayStart = guard.mayStartWork();
        if (mayStart) {
            addJobs(tasks, now);
        }
        long footprint = 0;
        for (QueueState queue : active) {
            footprint += queue.buffer.footprint();
        }
        List<StorePlanner> migrating = List.of();
        for (Iterator<QueueState> it = active.iterator(); it.hasNext(); ) {
            QueueState queue = it.next();
            StorePlanner store = queue.store;
            long nowMillis = store.nowMillis();
            boolean mayRead = mayStart && queue.isOpen(nowMillis);
            if (mayRead) {
                queue.releaseYielding(now, nowMillis);
                queue.pacing.addTasks(tasks, now);
                store.reads.addTasks(tasks, queue, footprint > MEMORY_FOR_ROWS, now, nowMillis);
            }
            store.addAcknowledgement(tasks, queue, mayRead, now);
            boolean idle = !queue.findWork(now, nowMillis);
            store.addReport(tasks, queue, idle || queue.pacing.isBetweenTurns(), now);
            if (idle) {
                queue.pacing.brake.queueIsIdle(now);
                it.remove();
                migrating = store.services.migrations().any() ? with(migrating, store) : migrating;
            }
            queue.addLogging(tasks, now);
        }
        retryDeferred(migrating, tasks);
    }

    private static List<StorePlanner> with(List<StorePlanner> stores, StorePlanner store) {
        return stores.contains(store)
                ? stores
                : Stream.concat(stores.stream(), Stream.of(store)).toList();
    }

    /** Once a store has no row left in memory, the lanes that waited for its deliveries may go on. */
    private void retryDeferred(List<StorePlanner> migrating, List<Task> tasks) {
        for (StorePlanner store : migrating) {
            if (store.queues().stream().allMatch(queue -> !queue.hasRows() || queue.pacing.waitsForTurn(time.nanos()))
                    && store.services.migrations().takeProgress()) {
                store.activateAll().forEach(QueueState::retryDeferred);
                addDue(tasks);
            }
        }
    }

    private void addJobs(List<Task> tasks, long now) {
        var cannotStart = new ArrayList<QueueState>(0);
        for (QueueState queue; (queue = nextInTurn(cannotStart, now)) != null; ) {
            Job job = queue.beginJob(
                    limiter.crashRetryIsRunning(now), limiter.roomForPayloads(queue.store, stores.size()), now);
            if (job == null) {
                cannotStart.add(queue);
                continue;
            }
            limiter.add(job, queue);
            if (active.size() > 1) {
                active.remove(queue);
                active.add(queue);
            }
            tasks.add(queue.store.jobTask(job, queue));
        }
    }

    /** Of the queues that could start a job, the one that has the fewest running. */
    private @Nullable QueueState nextInTurn(List<QueueState> cannotStart, long now) {
        int competing = 0;
        for (QueueState queue : active) {
            competing += queue.hasRows() ? 1 : 0;
        }
        QueueState next = null;
        for (QueueState queue : active) {
            if (queue.hasReadyRows()
                    && (next == null || queue.running < next.running)
                    && queue.isOpen(queue.store.nowMillis())
                    && queue.pacing.allowsJob(now)
                    && !cannotStart.contains(queue)
                    && limiter.hasRoomFor(queue, competing, stores.size(), now)) {
                next = queue;
            }
        }
        return next;
    }
}
