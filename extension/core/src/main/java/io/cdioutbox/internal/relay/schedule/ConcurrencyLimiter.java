package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.store.Shards;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the running jobs, and decides whether another may start. Queues share the node's slots. A queue whose own
 * concurrency is above the node's has slots of its own instead. While slow jobs fill the slots, a queue below its fair
 * share may exceed the limit, but the shared slots never run more than twice the limit. One of several stores
 * gets only half of that excess, so that its slow jobs shut no other store out. A job that crosses counts for its
 * target too. Guarded by the scheduler's lock.
 */
public final class ConcurrencyLimiter {
    /** A job that has run this long no longer keeps another queue from its fair share. */
    private static final long SLOW = MILLISECONDS.toNanos(500);

    private final int limit;
    private final Map<Job, QueueState> running = new LinkedHashMap<>();
    private final long payloadBudget;
    /** The jobs of each queue that has slots of its own. All stores share those slots. */
    private final Map<String, Integer> inOwnSlots = new HashMap<>();
    /** The jobs in shared slots that carry events to each store. */
    private final Map<StoreId, Integer> crossing = new HashMap<>();

    private int shared;
    private long payloads;
    private @Nullable Job crashRetry;

    public ConcurrencyLimiter(int limit, long payloadBudget) {
        this.limit = limit;
        this.payloadBudget = payloadBudget;
    }

    boolean hasRoomFor(QueueState queue, int busyQueues, int stores, long now) {
        if (queue.running >= queue.concurrency) {
            return false;
        }
        if (!shares(queue)) {
            int inAllStores = inOwnSlots.getOrDefault(queue.name, 0);
            return inAllStores < queue.concurrency || (queue.running == 0 && inAllStores < 2 * queue.concurrency);
        }
        if (shared < limit) {
            return true;
        }
        return !isAtCeiling()
                && (stores == 1 || leavesRoomForOtherStores(queue))
                && queue.running < Math.max(1, limit / busyQueues)
                && shared - slowJobsOfOthers(queue, now) < limit;
    }

    /** If a target hangs, the crossings from all stores hang with it. So they get no slot beyond the limit but one. */
    private boolean leavesRoomForOtherStores(QueueState queue) {
        int ofItsStore = queue.store.sharedJobs + crossing.getOrDefault(queue.store.services.id(), 0);
        return ofItsStore < limit + limit / 2 && (queue.target == null || crossing.getOrDefault(queue.target, 0) == 0);
    }

    boolean isAtCeiling() {
        return shared >= 2 * limit;
    }

    /**
     * The characters of large bodies that may still start. Any room admits a body of any size, so that none starves.
     */
    long roomForPayloads() {
        return payloadBudget - payloads;
    }

    /** One of several stores gets half of the budget, so that its slow calls stop no other store's large events. */
    long roomForPayloads(StorePlanner store, int stores) {
        return stores == 1 ? roomForPayloads() : Math.min(roomForPayloads(), (payloadBudget + 1) / 2 - store.payloads);
    }

    private int slowJobsOfOthers(QueueState queue, long now) {
        int slow = 0;
        for (Map.Entry<Job, QueueState> job : running.entrySet()) {
            if (now - job.getKey().startedAt < SLOW) {
                break;
            }
            slow += job.getValue() != queue && shares(job.getValue()) ? 1 : 0;
        }
        return slow;
    }

    private boolean shares(QueueState queue) {
        return queue.concurrency <= limit;
    }

    void add(Job job, QueueState queue) {
        running.put(job, queue);
        crashRetry = job.retriesCrash() ? job : crashRetry;
        count(job, queue, 1);
    }

    void remove(Job job, QueueState queue) {
        running.remove(job);
        crashRetry = job == crashRetry ? null : crashRetry;
        count(job, queue, -1);
    }

    private void count(Job job, QueueState queue, int change) {
        queue.running += change;
        payloads += change * job.largeBodies;
        queue.store.payloads += change * job.largeBodies;
        if (shares(queue)) {
            shared += change;
            queue.store.sharedJobs += change;
            if (queue.target != null) {
                crossing.merge(queue.target, change, Integer::sum);
            }
        } else {
            inOwnSlots.merge(queue.name, change, Integer::sum);
        }
    }

    /**
     * Events that were running during a crash are retried one at a time, so that a second crash points to one event.
     * The next does not wait for a retry that is slow.
     */
    boolean crashRetryIsRunning(long now) {
        return crashRetry != null && now - crashRetry.startedAt < 2 * SLOW;
    }

    /** The shards of a queue in which a slow job is running. */
    Shards slowShards(QueueState queue, long now) {
        return running().stream()
                .filter(job -> running.get(job) == queue && now - job.startedAt >= SLOW)
                .flatMap(job -> job.rows.stream())
                .map(row -> Shards.NONE.with(row.shard()))
                .reduce(Shards.NONE, Shards::or);
    }

    void clear() {
        running.clear();
        inOwnSlots.clear();
        crossing.clear();
        shared = 0;
        payloads = 0;
        crashRetry = null;
    }

    List<Job> runningIn(StorePlanner store) {
        return running.entrySet().stream()
                .filter(job -> job.getValue().store == store)
                .map(Map.Entry::getKey)
                .toList();
    }

    void forEachRunning(BiConsumer<Job, QueueState> action) {
        running.forEach(action);
    }

    Collection<Job> running() {
        return running.keySet();
    }
}
