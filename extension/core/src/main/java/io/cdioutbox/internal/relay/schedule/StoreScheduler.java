package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.delivery.Job;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The {@link Scheduler} as one store uses it. Its callbacks get that store's state, under the same lock. */
public final class StoreScheduler {
    /**
     * A snapshot of the work on this node.
     *
     * @param running the calls that run in this store
     * @param atCeiling whether slow calls have taken every slot of the node, and a queue waits for one
     * @param stuck the handler's name for each call that has gone on past its timeout
     * @param overdue as {@link #overdue}
     */
    public record Load(int running, boolean atCeiling, List<String> stuck, Set<String> overdue) {}

    public final Scheduler node;
    private final StorePlanner store;

    StoreScheduler(Scheduler node, StorePlanner store) {
        this.node = node;
        this.store = store;
    }

    public void change(Consumer<StorePlanner> change) {
        node.change(planner -> change.accept(store));
    }

    /** Runs a query, or a change that makes no new work possible. */
    public <T> T read(Function<StorePlanner, T> query) {
        return node.read(planner -> query.apply(store));
    }

    /** As {@link Scheduler#await}. */
    public boolean await(Predicate<StorePlanner> condition, Duration limit) throws InterruptedException {
        return node.await(planner -> condition.test(store), limit);
    }

    /** The task runs from the store's start until it is closed. */
    public void add(PeriodicTask task, Duration firstDelay) {
        node.addTimer(task, store, firstDelay);
    }

    public void start() {
        change(StorePlanner::joinNode);
        node.changeTimers(() -> store.started = true);
    }

    /** Starts nothing more. Once nothing of the store runs, it drops the store's state and returns true. */
    public boolean close() {
        change(StorePlanner::close);
        return node.apply(planner -> {
            if (!node.tasksOf(store).isEmpty()) {
                return false;
            }
            node.removeTimersOf(store);
            planner.stores.remove(store);
            store.queues().forEach(planner.active::remove);
            store.reset();
            return true;
        });
    }

    public Load load(Duration overdueAfter) {
        return node.read(planner -> {
            List<Job> running = store.runningJobs();
            List<String> stuck = running.stream()
                    .filter(Job::isStuck)
                    .map(job -> job.handler.name())
                    .toList();
            return new Load(running.size(), planner.isStarvingAQueue(), stuck, overdue(overdueAfter, queue -> true));
        });
    }

    /** Describes each wait that has lasted this long, as the subject of a sentence. Jobs count only in these queues. */
    public Set<String> overdue(Duration limit, Predicate<String> queues) {
        return node.read(planner -> {
            long now = store.services.time().nanos();
            Set<String> overdue = new TreeSet<>();
            for (Task task : node.tasksOf(store)) {
                if (task.description != null && now - task.startedAt > limit.toNanos()) {
                    overdue.add(task.description);
                }
            }
            for (Job job : store.runningJobs()) {
                if (job.overdueFor(now) > limit.toNanos() && queues.test(job.queue)) {
                    String wait = job.isStuck() ? "A timed-out call of " : "The database work for ";
                    overdue.add(wait + job.handler.name());
                }
            }
            return overdue;
        });
    }
}
