package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.Relay;

import io.cdioutbox.internal.relay.delivery.Outage;

import io.cdioutbox.internal.relay.delivery.Job;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.failure.LogThrottle;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The relay's one lock. Every change to the {@link WorkPlanner} and the chores is made under it, and is followed by starting
 * whatever has become possible. Nothing that blocks runs under it.
 *
 * <p>An {@link Error} may strike any thread at any line. So the tick takes up each task that a thread has dropped, and
 * after a change that was left half made the agenda starts afresh.
 */
public final class Scheduler {
    private static final System.Logger LOG = System.getLogger(Scheduler.class.getName());
    private static final long SUBMIT_AGAIN_AFTER = Duration.ofSeconds(1).toNanos();

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final List<Timer> chores = new ArrayList<>();
    private final WorkPlanner agenda;
    private final Executor executor;
    private final Time time;
    private final Outage outage;
    private final BooleanSupplier leads;
    private final LogThrottle throttle;
    private final Set<Task> underWay = new LinkedHashSet<>();
    private boolean halfChanged;
    private boolean closed;

    /** Exclusive chores run only while {@code leads}, which is asked under the lock. */
    public Scheduler(WorkPlanner agenda, Relay.Parts parts, Outage outage, BooleanSupplier leads) {
        this.agenda = agenda;
        this.executor = parts.executor();
        this.time = parts.time();
        this.outage = outage;
        this.leads = leads;
        this.throttle = new LogThrottle(time);
    }

    public void change(Runnable change) {
        step(change).forEach(this::start);
    }

    /** Makes a change that has a result. */
    public <T> T apply(Supplier<T> change) {
        var result = new ArrayList<T>(1);
        change(() -> result.add(change.get()));
        return result.get(0);
    }

    /** Call under the lock, as the next four. */
    public void add(Timer chore) {
        chores.add(chore);
    }

    public boolean exclusiveChoreIsRunning() {
        return chores.stream().anyMatch(chore -> chore.exclusive && chore.isRunning());
    }

    public boolean isQuiet() {
        return underWay.isEmpty();
    }

    /** What has been waited for this long, each as the subject of a sentence. Only the jobs of these queues count. */
    public Set<String> overdue(Duration limit, Predicate<String> queues) {
        long now = time.nanos();
        var overdue = new TreeSet<String>();
        for (Task task : underWay) {
            if (task.description != null && now - task.startedAt > limit.toNanos()) {
                overdue.add(task.description);
            }
        }
        for (Job job : agenda.slots.running()) {
            if (job.overdueFor(now) > limit.toNanos() && queues.test(job.queue.name)) {
                overdue.add((job.isStuck() ? "A timed-out call of " : "The database work for ") + job.handler.name());
            }
        }
        return overdue;
    }

    /** Starts nothing from now on. */
    public void close() {
        closed = true;
    }

    /** Lets time pass: looks at every timer, and interrupts the handlers that are overdue. */
    public void tick() {
        var overdue = new ArrayList<Job>();
        var dropped = new ArrayList<Task>();
        change(() -> {
            long now = time.nanos();
            for (Task task : List.copyOf(underWay)) {
                if (task.hasFinished()) {
                    end(task);
                } else if (!task.hasBegun() && now - task.submittedAt > SUBMIT_AGAIN_AFTER) {
                    task.submittedAt = now;
                    dropped.add(task);
                }
            }
            agenda.queues();
            agenda.slots.running().stream()
                    .filter(job -> job.interruptIfOverdue(now))
                    .forEach(overdue::add);
        });
        dropped.forEach(this::start);
        for (Job job : overdue) {
            LOG.log(
                    WARNING,
                    "{0} has run for longer than {1}, and is interrupted. Its lane waits until it returns.",
                    job.handler.name(),
                    job.handler.timeout());
        }
    }

    /** Waits, and keeps the timers going meanwhile, until a condition that is asked under the lock holds. */
    public boolean await(BooleanSupplier condition, Duration limit) throws InterruptedException {
        long deadline = time.nanos() + limit.toNanos();
        while (true) {
            lock.lock();
            try {
                long left = Math.min(Relay.TICK.toNanos(), deadline - time.nanos());
                while (!condition.getAsBoolean() && left > 0) {
                    left = changed.awaitNanos(left);
                }
                if (condition.getAsBoolean() || time.nanos() - deadline >= 0) {
                    return condition.getAsBoolean();
                }
            } finally {
                lock.unlock();
            }
            tick();
        }
    }

    private void start(Task task) {
        executor.execute(() -> work(task));
    }

    /** A worker goes straight on to the first task that its own has made possible, which spares a hand-over. */
    private void work(Task first) {
        for (Task task = first; task.run(outage::failed); ) {
            Task finished = task;
            List<Task> next = step(() -> end(finished));
            if (next.isEmpty()) {
                return;
            }
            next.subList(1, next.size()).forEach(this::start);
            task = next.get(0);
        }
    }

    private void end(Task task) {
        if (underWay.remove(task)) {
            task.end();
        }
    }

    private List<Task> step(Runnable change) {
        try {
            return stepUnderLock(change);
        } catch (RuntimeException | Error e) {
            LOG.log(
                    throttle.level(ERROR, ""),
                    "The outbox failed while scheduling. Once its running calls have ended, it reads its events anew.",
                    e);
            throw e;
        }
    }

    private List<Task> stepUnderLock(Runnable change) {
        var tasks = new ArrayList<Task>(2);
        lock.lock();
        try {
            boolean intact = !halfChanged;
            halfChanged = true;
            change.run();
            if (!intact
                    && underWay.size()
                            == chores.stream().filter(Timer::isRunning).count()) {
                agenda.reset();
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

    private void addDue(List<Task> tasks, boolean agendaIsIntact) {
        long now = time.nanos();
        if (agendaIsIntact) {
            agenda.addDue(tasks);
            tasks.forEach(task -> register(task, now));
        }
        for (Timer chore : chores) {
            if (chore.isDue(now) && (!chore.exclusive || leads.getAsBoolean())) {
                var task = new Task(chore.description, chore.work, chore::end);
                register(task, now);
                chore.begin(now);
                tasks.add(task);
            }
        }
    }

    private void register(Task task, long now) {
        task.startedAt = now;
        task.submittedAt = now;
        underWay.add(task);
    }
}
