package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.delivery.Job;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.store.Shards;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that are running, and the rule for how many may. Queues share the node's slots, except one that asks for
 * more than the node has: it gets slots of its own. Beside slow jobs, a queue below its fair share may exceed the limit,
 * but never more than twice the limit run in the shared slots. Guarded by the dispatcher's lock.
 */
public final class ConcurrencyLimiter {
    /** A job that has run this long no longer keeps another queue from its fair share. */
    private static final long SLOW = MILLISECONDS.toNanos(500);

    private final int limit;
    private final Set<Job> running = new LinkedHashSet<>();
    private final long payloadBudget;
    private int shared;
    private long payloads;
    private @Nullable Job suspect;

    ConcurrencyLimiter(int limit, long payloadBudget) {
        this.limit = limit;
        this.payloadBudget = payloadBudget;
    }

    boolean hasRoomFor(QueueState queue, int busyQueues, long now) {
        if (queue.running >= queue.concurrency) {
            return false;
        }
        if (!shares(queue) || shared < limit) {
            return true;
        }
        return !isAtCeiling()
                && queue.running < Math.max(1, limit / busyQueues)
                && shared - slowJobsOfOthers(queue, now) < limit;
    }

    public boolean isAtCeiling() {
        return shared >= 2 * limit;
    }

    /** The characters of large bodies that may still start. Any room admits one of any size, so that none starves. */
    public long roomForPayloads() {
        return payloadBudget - payloads;
    }

    private int slowJobsOfOthers(QueueState queue, long now) {
        int slow = 0;
        for (Job job : running) {
            if (now - job.startedAt < SLOW) {
                break;
            }
            slow += job.queue != queue && shares(job.queue) ? 1 : 0;
        }
        return slow;
    }

    private boolean shares(QueueState queue) {
        return queue.concurrency <= limit;
    }

    void occupy(Job job) {
        running.add(job);
        suspect = job.isSuspect() ? job : suspect;
        count(job, 1);
    }

    void vacate(Job job) {
        running.remove(job);
        suspect = job == suspect ? null : suspect;
        count(job, -1);
    }

    private void count(Job job, int change) {
        job.queue.running += change;
        payloads += change * job.largeBodies;
        shared += shares(job.queue) ? change : 0;
    }

    /** Rows that were running in a crash go one at a time, so that the next crash has one suspect only. A slow one holds up no other. */
    boolean suspectIsRunning(long now) {
        return suspect != null && now - suspect.startedAt < 2 * SLOW;
    }

    Shards slowShards(QueueState queue, long now) {
        return running.stream()
                .filter(job -> job.queue == queue && now - job.startedAt >= SLOW)
                .flatMap(job -> job.rows.stream())
                .map(row -> Shards.NONE.with(Shards.of(row.lane(), row.id())))
                .reduce(Shards.NONE, Shards::or);
    }

    void clear() {
        running.clear();
        shared = 0;
        payloads = 0;
        suspect = null;
    }

    public Collection<Job> running() {
        return running;
    }
}
