package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.read.Read;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Time;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the tasks that read one store's queues, and limits how many run at once. Guarded by the scheduler's lock. */
final class StoreReads {
    private static final int READS_AT_ONCE = 4;
    private static final int ROWS_PER_PROMOTION = 500;

    private final StoreServices services;
    private final WorkPlanner node;
    private final RowStore store;
    private final Time time;
    private final HintedReads ofAllQueues;
    private @Nullable SharedRead latest;
    private int running;

    StoreReads(StoreServices services, WorkPlanner node) {
        this.services = services;
        this.node = node;
        store = services.store();
        time = services.time();
        ofAllQueues = new HintedReads(time.nanos());
    }

    HintedReads hintedReadsOfNewQueue() {
        return store.readsManyQueuesAtOnce() ? ofAllQueues : new HintedReads(time.nanos());
    }

    void addTasks(List<Task> tasks, QueueState queue, boolean memoryIsShort, long now, long nowMillis) {
        HintedReads hinted = queue.hintedReads;
        if (hinted.beginLinger()) {
            tasks.add(new Task(
                    services.outage(),
                    "A worker thread",
                    () -> time.linger(HintedReads.LINGER),
                    failure -> hinted.endLinger()));
        }
        queue.reader.findWork(now, nowMillis);
        boolean followsCommits = queue.reader.followsCommits() && !queue.pacing.isBraking();
        SharedRead open = followsCommits ? openTo(queue) : null;
        if (open != null || ((!followsCommits || hinted.mayBegin(now)) && hasRoom(now))) {
            Read read = queue.beginRead(memoryIsShort, now, nowMillis);
            if (followsCommits && read instanceof Read.Shareable shareable) {
                (open != null ? open : addSharedRead(tasks, hinted, now)).add(queue, shareable);
            } else if (read != null) {
                tasks.add(task(
                        "A read",
                        now,
                        () -> read.fetch(store, queue.name),
                        page -> queue.endRead(read, page, time.nanos() - now)));
            }
        }
        if (hasRoom(now) && queue.reader.beginPromotion(nowMillis)) {
            tasks.add(promotion(queue, now, nowMillis));
        }
    }

    /** The read that this step has begun for other queues, if this one can join it. */
    private @Nullable SharedRead openTo(QueueState queue) {
        return latest != null && latest.step == node.step && queue.hintedReads == ofAllQueues && !latest.isFull()
                ? latest
                : null;
    }

    private SharedRead addSharedRead(List<Task> tasks, HintedReads hinted, long now) {
        var read = new SharedRead(node.step);
        latest = read;
        hinted.begin(now);
        tasks.add(task(
                "A read", now, () -> read.fetch(store), pages -> hinted.end(now, read.end(pages, time.nanos() - now))));
        return read;
    }

    private Task promotion(QueueState queue, long now, long nowMillis) {
        return task(
                "A move of due events", now, () -> store.promote(queue.name, nowMillis, ROWS_PER_PROMOTION), done -> {
                    queue.reader.endPromotion(done == null ? new RowStore.Promotion(0, 0) : done);
                    if (done == null) {
                        queue.storeFailed();
                    }
                });
    }

    private boolean hasRoom(long now) {
        return running < READS_AT_ONCE && node.reads.hasRoom(now);
    }

    private <T> Task task(String description, long now, Supplier<T> statement, Consumer<@Nullable T> ending) {
        running++;
        node.reads.begin(now);
        return Task.ofStatement(services.outage(), description, statement, result -> {
            running--;
            node.reads.end(now);
            ending.accept(result);
        });
    }
}
