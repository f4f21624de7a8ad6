package io.cdioutbox.internal.relay.progress;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.relay.cluster.ClusterView;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.NodeLease;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.schedule.PeriodicTask;
import io.cdioutbox.internal.relay.schedule.QueueActivity;
import io.cdioutbox.internal.relay.schedule.StoreScheduler;
import io.cdioutbox.internal.relay.schedule.StoreServices;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreNames;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Finds due events that no node is delivering, and says what they wait for. It judges by the rows in the store and not
 * by the relay's plans, so it also catches causes that it cannot name. The check runs as a periodic task. Any thread
 * may call {@link #reportStalls}, which needs neither the store nor the timers.
 */
public final class ProgressWatch {
    private static final System.Logger LOG = System.getLogger(ProgressWatch.class.getName());
    private static final Duration LONGEST_THRESHOLD = Duration.ofSeconds(30);
    private static final Duration SHORTEST_THRESHOLD = Duration.ofSeconds(6);
    private static final int CHECKS_PER_THRESHOLD = 6;
    private static final int STALLS_LOGGED = 10;
    private static final Duration ONE_SECOND = Duration.ofSeconds(1);

    /** A wait of this length is a stall. */
    public final Duration threshold;

    private final Duration interval;
    private final Duration rowThreshold;
    private final Function<Duration, RowStore.Summary> summaries;
    private final StoreServices services;
    private final String suffix;
    private final Time time;
    private final NodeLease lease;
    private final LeaseGuard guard;
    private final StoreScheduler scheduler;
    private final Outage outage;
    private final Map<String, QueueWatch> watches = new HashMap<>();
    private volatile Map<String, String> stalledQueues = Map.of();
    private volatile long checkedAt;
    private volatile long reportedAt;
    private long lockFailures;
    private long lockFailedAt;
    private Set<String> logged = Set.of();

    /** {@code summaries} gives a summary of the store that is no older than its argument. */
    public ProgressWatch(
            Duration pollInterval,
            Function<Duration, RowStore.Summary> summaries,
            StoreServices services,
            NodeLease lease,
            LeaseGuard guard,
            StoreScheduler scheduler) {
        this.summaries = summaries;
        this.services = services;
        this.time = services.time();
        this.outage = services.outage();
        this.lease = lease;
        this.guard = guard;
        this.scheduler = scheduler;
        suffix = StoreNames.suffix(services.id());
        // A takeover must have time to happen.
        Duration threeLeases = lease.duration.multipliedBy(3);
        threshold =
                Collections.min(List.of(Collections.max(List.of(threeLeases, SHORTEST_THRESHOLD)), LONGEST_THRESHOLD));
        // An event that no hint reports waits for a poll, however long the poll interval is.
        rowThreshold = Collections.max(List.of(threshold, pollInterval.multipliedBy(2)));
        interval = threshold.dividedBy(CHECKS_PER_THRESHOLD);
        checkedAt = time.nanos();
        reportedAt = checkedAt;
        lockFailedAt = checkedAt - threshold.toNanos();
    }

    /** Starts the checks. Time counts from now, so a slow start of the application is not reported once it is over. */
    public void start() {
        checkedAt = time.nanos();
        scheduler.add(new PeriodicTask("The check of progress", interval, false, this::check), ONE_SECOND);
    }

    /** Logs new stalls, once a second. */
    public void tick() {
        if (time.nanos() - reportedAt > ONE_SECOND.toNanos()) {
            reportedAt = time.nanos();
            reportStalls(scheduler.overdue(threshold, queue -> true));
        }
    }

    private void check() {
        RowStore.Summary summary = summaries.apply(interval);
        long now = time.nanos();
        if (lockFailures != outage.lockFailures()) {
            lockFailures = outage.lockFailures();
            lockFailedAt = now;
        }
        Set<String> queues = services.withFormerQueues(services.handlers().queues());
        queues.retainAll(summary.occupied());
        watches.keySet().retainAll(queues);
        services.uncounted().dropOld();
        Map<String, String> repeating = services.uncounted().repeatingFor(threshold);
        var stalled = new HashMap<String, String>();
        for (String queue : queues) {
            findStall(queue, summary.heldUntil().getOrDefault(queue, 0L), now)
                    .or(() -> failingTarget(queue, now))
                    .or(() -> Optional.ofNullable(repeating.get(queue))
                            .map(cause -> "an event is called again and again, because " + cause))
                    .ifPresent(
                            cause -> stalled.put(queue, "Due events wait in " + queue + suffix + ": " + cause + '.'));
        }
        stalledQueues = stalled;
        checkedAt = time.nanos();
    }

    /** Tries that each take long look like long calls, so a target that keeps failing counts by its own time. */
    private Optional<String> failingTarget(String queue, long now) {
        return outage.unavailableTarget(queue)
                .filter(failure -> failure.lastAt() - failure.since() >= threshold.toNanos()
                        && now - failure.lastAt() < Transactions.TIMEOUT.toNanos())
                .map(Outage.TargetFailure::reason);
    }

    private Optional<String> findStall(String queue, long heldUntil, long now) {
        QueueWatch watch =
                watches.computeIfAbsent(queue, unused -> new QueueWatch(queue, services.store(), rowThreshold, now));
        QueueActivity activity = scheduler.read(planner -> planner.activityIn(queue, checkedAt));
        ClusterView others = lease.live();
        String leaseKey = QueueKeys.inLease(services.id(), queue);
        if (watch.detectEndlessHandover(others.latestNeed(leaseKey), now)) {
            return Optional.of("nodes that lack each other's handlers keep handing it over. If they are of different"
                    + " applications, give each its own outbox.table-prefix");
        }
        Shards ofOthers = heldUntil == RowStore.Summary.PAUSED ? Shards.NONE : others.claimsIn(leaseKey);
        return watch.findOverdueRow(activity, ofOthers, now, time.millis())
                .map(row -> causeOf(row, activity, others, heldUntil, now));
    }

    private String causeOf(Row row, QueueActivity activity, ClusterView others, long heldUntil, long now) {
        if (heldUntil == RowStore.Summary.PAUSED) {
            return "it is paused";
        }
        if (heldUntil > time.millis() - interval.toMillis()) {
            return "a handler has thrown RetryLater";
        }
        if (services.handlers().of(row) == null
                && !others.handlerNames().contains(row.envelope().handler())) {
            return "no live node has their handler";
        }
        if (outage.isOngoing()) {
            return "the outbox's statements fail";
        }
        if (activity.cannotReserve()) {
            return "it has a rate, which needs the default store, and that cannot be used";
        }
        Optional<String> target = outage.unavailableTarget(row.queue()).map(Outage.TargetFailure::reason);
        if (target.isPresent()) {
            return target.get();
        }
        if (now - lockFailedAt < threshold.toNanos()) {
            return "another transaction holds a lock on the outbox's rows or tables";
        }
        if (!activity.owned().has(row.shard()) || !guard.mayStartWork()) {
            return "no node with a running worker owns them";
        }
        if (!activity.longCalls().isEmpty()) {
            return "its running calls have not ended";
        }
        if (activity.nodeIsFull()) {
            return "the calls of other queues hold every slot, or all memory for payloads";
        }
        return services.migrations().any()
                ? "earlier events of a moved handler must go first"
                : "no call comes to an outcome";
    }

    /**
     * Returns a sentence for each stall. It logs the stalls that are new, and the end of the last one.
     *
     * @param overdue the scheduler's waits that have lasted longer than the threshold
     */
    public List<String> reportStalls(Set<String> overdue) {
        var stalls = new TreeMap<String, String>();
        if (!guard.isStopping()) {
            String forLong = " for over " + threshold.toSeconds() + " s";
            stalls.putAll(stalledQueues);
            overdue.forEach(wait -> stalls.put(' ' + wait, wait + suffix + " has been waiting" + forLong + '.'));
            if (stalls.isEmpty()
                    && time.nanos() - checkedAt > threshold.plus(interval).toNanos()) {
                stalls.put(
                        "",
                        "The outbox has not read its tables" + suffix + forLong
                                + ": it has not started, or cannot reach them.");
            }
            log(stalls);
        }
        return List.copyOf(stalls.values());
    }

    private synchronized void log(Map<String, String> stalls) {
        String added = stalls.entrySet().stream()
                .filter(stall -> !logged.contains(stall.getKey()))
                .limit(STALLS_LOGGED)
                .map(Map.Entry::getValue)
                .collect(joining(" "));
        if (!added.isEmpty()) {
            LOG.log(WARNING, () -> "Delivery has stalled. " + added);
        } else if (stalls.isEmpty() && !logged.isEmpty()) {
            LOG.log(INFO, "Delivery is no longer stalled" + suffix);
        }
        logged = Set.copyOf(stalls.keySet());
    }
}
