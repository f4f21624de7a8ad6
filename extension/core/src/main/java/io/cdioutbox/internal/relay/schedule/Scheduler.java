package io.cdioutbox.internal.relay.schedule;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Holds the relay's one lock, and starts tasks. The {@link WorkPlanner} can be reached only as the argument of a
 * callback, which runs under the lock and must not block. After each change the scheduler starts whatever has become
 * possible. Any thread may call it.
 *
 * <p>An {@link Error} can be thrown on any thread at any line. So the tick ends or restarts each task that a thread has
 * dropped. If a change is left half made, the planner is reset once its tasks have ended.
 */
public final class Scheduler {
    private static final System.Logger LOG = System.getLogger(Scheduler.class.getName());
    private static final int TENANT_TASKS_AT_ONCE = 4;
    private static final long SUBMIT_AGAIN_AFTER = Duration.ofSeconds(1).toNanos();

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final WorkPlanner planner;
    private final Executor executor;
    private final Time time;
    private final LogThrottle throttle;
    private final Map<PeriodicTask, Timer> timers = new LinkedHashMap<>();
    private final Set<Task> underWay = new LinkedHashSet<>();
    private final StatementLimit tenantTasks = new StatementLimit(TENANT_TASKS_AT_ONCE);
    /** No timer is due before this, so most steps need not look at any. */
    private long nextTimerAt;

    private boolean halfChanged;
    private boolean closed;

    public Scheduler(WorkPlanner planner, Executor executor, Time time) {
        this.planner = planner;
        this.executor = executor;
        this.time = time;
        this.nextTimerAt = time.nanos();
        this.throttle = new LogThrottle(time);
    }

    public void change(Consumer<WorkPlanner> change) {
        step(change).forEach(this::submit);
    }

    /** Makes a change that has a result. */
    public <T> T apply(Function<WorkPlanner, T> change) {
        var result = new ArrayList<T>(1);
        change(planner -> result.add(change.apply(planner)));
        return result.get(0);
    }

    /** Runs a query that changes nothing. It starts no task, so another callback may call it. */
    public <T> T read(Function<WorkPlanner, T> query) {
        lock.lock();
        try {
            return query.apply(planner);
        } finally {
            lock.unlock();
        }
    }

    /** Adds a store, which does nothing until it is started. */
    public StoreScheduler add(StoreServices store) {
        return new StoreScheduler(this, apply(planner -> new StorePlanner(store, planner)));
    }

    void addTimer(PeriodicTask task, StorePlanner store, Duration firstDelay) {
        changeTimers(() -> timers.put(task, new Timer(task, store, time.nanos() + firstDelay.toNanos())));
    }

    void changeTimers(Runnable change) {
        change(planner -> {
            nextTimerAt = time.nanos();
            change.run();
        });
    }

    /** Call it under the lock, as the next one. */
    List<Task> tasksOf(StorePlanner store) {
        return underWay.stream().filter(task -> task.outage == store.outage).toList();
    }

    void removeTimersOf(StorePlanner store) {
        timers.values().removeIf(timer -> timer.store == store);
    }

    /** Lets a task run although its store has not started. */
    public void startEarly(PeriodicTask task) {
        changeTimers(() -> timerOf(task).ifPresent(timer -> timer.startsEarly = true));
    }

    /** Starts nothing from now on. */
    public void close() {
        change(planner -> closed = true);
    }

    /** Has a new run begin as soon as it can, and returns its number for {@link #hasEnded}. */
    public long runNow(PeriodicTask task) {
        return runWithin(task, Duration.ZERO);
    }

    public long runWithin(PeriodicTask task, Duration delay) {
        return apply(planner -> {
            nextTimerAt = time.nanos();
            return timerOf(task)
                    .map(timer -> timer.dueBy(nextTimerAt + delay.toNanos()))
                    .orElse(0L);
        });
    }

    public boolean hasEnded(PeriodicTask task, long run) {
        return read(
                planner -> timerOf(task).filter(timer -> timer.runsEnded < run).isEmpty());
    }

    /** What the last run threw. */
    public Optional<Throwable> lastFailure(PeriodicTask task) {
        return read(planner -> timerOf(task).map(timer -> timer.lastFailure));
    }

    /** The keys of the lease whose exclusive tasks are running. */
    Set<String> runningExclusiveTasks() {
        return read(planner -> timers.values().stream()
                .filter(timer -> timer.task.exclusive() && timer.running)
                .map(timer -> QueueKeys.ofExclusiveTasks(timer.store.services.id()))
                .collect(Collectors.toSet()));
    }

    /** Empty if the task's store has been removed. */
    private Optional<Timer> timerOf(PeriodicTask task) {
        return Optional.ofNullable(timers.get(task));
    }

    /**
     * Checks every timer, recovers dropped tasks, and interrupts the handlers that have timed out. Returns the stores
     * that cannot go on before a poll.
     */
    public List<StoreId> tick() {
        var wantPoll = new ArrayList<StoreId>(0);
        var overdue = new ArrayList<Job>();
        var dropped = new ArrayList<Task>();
        change(planner -> {
            long now = time.nanos();
            for (Task task : List.copyOf(underWay)) {
                if (task.hasFinished()) {
                    end(task);
                } else if (!task.hasBegun() && now - task.submittedAt > SUBMIT_AGAIN_AFTER) {
                    task.submittedAt = now;
                    dropped.add(task);
                }
            }
            for (StorePlanner store : planner.stores) {
                if (store.tick()) {
                    wantPoll.add(store.services.id());
                }
            }
            planner.takeBackFromSlowGroups(now);
            planner.limiter.running().stream()
                    .filter(job -> job.interruptIfOverdue(now))
                    .forEach(overdue::add);
        });
        dropped.forEach(this::submit);
        for (Job job : overdue) {
            LOG.log(
                    WARNING,
                    "{0} has run for longer than {1}, and is interrupted. Its lane waits until it returns.",
                    job.handler.name(),
                    job.handler.timeout());
        }
        return wantPoll;
    }

    /** Waits until the condition holds, or returns false on a timeout. It ticks meanwhile, in case nobody else does. */
    public boolean await(Predicate<WorkPlanner> condition, Duration limit) throws InterruptedException {
        long deadline = time.nanos() + limit.toNanos();
        while (true) {
            lock.lock();
            try {
                long left = Math.min(Time.TICK.toNanos(), deadline - time.nanos());
                while (!condition.test(planner) && left > 0) {
                    left = changed.awaitNanos(left);
                }
                if (condition.test(planner) || time.nanos() - deadline >= 0) {
                    return condition.test(planner);
                }
            } finally {
                lock.unlock();
            }
            tick();
        }
    }

    /** Waits until no task is under way. */
    public void awaitTasks(Duration limit) throws InterruptedException {
        await(planner -> underWay.isEmpty(), limit);
    }

    private void submit(Task task) {
        executor.execute(() -> work(task));
    }

    /** A thread goes straight on to the first task that its own has made possible, which saves a thread switch. */
    private void work(Task first) {
        for (Task task = first; task.run(); ) {
            Task finished = task;
            List<Task> next = step(planner -> end(finished));
            if (next.isEmpty()) {
                return;
            }
            next.subList(1, next.size()).forEach(this::submit);
            task = next.get(0);
        }
    }

    private void end(Task task) {
        if (underWay.remove(task)) {
            task.end();
        }
    }

    private List<Task> step(Consumer<WorkPlanner> change) {
        try {
            return stepUnderLock(change);
        } catch (RuntimeException | Error e) {
            LOG.log(
                    throttle.acquire(ERROR, ""),
                    "The outbox failed while scheduling. Once its running calls have ended, it reads its events anew.",
                    e);
            throw e;
        }
    }

    private List<Task> stepUnderLock(Consumer<WorkPlanner> change) {
        var tasks = new ArrayList<Task>(2);
        lock.lock();
        try {
            // The flag stays set if anything below throws.
            boolean intact = !halfChanged;
            halfChanged = true;
            change.accept(planner);
            if (!intact && onlyPeriodicTasksAreUnderWay()) {
                planner.reset();
                intact = true;
            }
            if (!closed) {
                addDue(tasks, intact);
            }
            halfChanged = !intact;
            changed.signalAll();
            return tasks;
        } finally {
            lock.unlock();
        }
    }

    private boolean onlyPeriodicTasksAreUnderWay() {
        return underWay.size()
                == timers.values().stream().filter(timer -> timer.running).count();
    }

    private void addDue(List<Task> tasks, boolean plannerIsIntact) {
        long now = time.nanos();
        if (plannerIsIntact) {
            planner.addDue(tasks);
            tasks.forEach(task -> register(task, now));
        }
        if (now - nextTimerAt >= 0) {
            addDueTimers(tasks, now);
        }
    }

    /**
     * A timer that is due and may not run is looked at again at the next tick. Of the tenants' timers, the one that has
     * been due longest runs first, so that tenants whose polls are slow cannot take every turn.
     */
    private void addDueTimers(List<Task> tasks, long now) {
        long next = now + Time.TICK.toNanos();
        var ofTenants = new ArrayList<Timer>(0);
        for (Timer timer : timers.values()) {
            if (timer.running || !(timer.store.started || timer.startsEarly) || timer.store.closed) {
                continue;
            }
            if (now - timer.dueAt < 0) {
                next = timer.dueAt - next < 0 ? timer.dueAt : next;
            } else if (!timer.task.exclusive() || planner.mayRunExclusiveTasks(timer.store)) {
                if (timer.store.services.id().tenant()) {
                    ofTenants.add(timer);
                } else {
                    tasks.add(begin(timer, now));
                }
            }
        }
        ofTenants.sort(Comparator.comparingLong(timer -> timer.dueAt - now));
        for (int i = 0; i < ofTenants.size() && tenantTasks.hasRoom(now); i++) {
            tasks.add(begin(ofTenants.get(i), now));
        }
        nextTimerAt = next;
    }

    private Task begin(Timer timer, long now) {
        boolean limited = timer.store.services.id().tenant();
        var task = new Task(timer.store.outage, timer.task.description(), timer.task.work(), failure -> {
            timer.end(failure);
            nextTimerAt = now;
            if (limited) {
                tenantTasks.end(now);
            }
        });
        register(task, now);
        timer.begin(now);
        if (limited) {
            tenantTasks.begin(now);
        }
        return task;
    }

    private void register(Task task, long now) {
        task.startedAt = now;
        task.submittedAt = now;
        underWay.add(task);
    }
}
