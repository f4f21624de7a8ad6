package io.cdioutbox.internal.relay.progress;

import io.cdioutbox.internal.relay.cluster.LeaseGuard;

import io.cdioutbox.internal.relay.schedule.ConcurrencyLimiter;

import io.cdioutbox.internal.relay.cluster.ClusterView;

import io.cdioutbox.internal.relay.Relay;

import io.cdioutbox.internal.relay.schedule.QueueState;

import io.cdioutbox.internal.relay.Poll;

import io.cdioutbox.internal.relay.delivery.Outage;

import io.cdioutbox.internal.relay.cluster.NodeLease;

import io.cdioutbox.internal.relay.cluster.QueueMigrations;

import io.cdioutbox.internal.relay.read.Lane;

import io.cdioutbox.internal.relay.schedule.Scheduler;

import io.cdioutbox.internal.relay.schedule.WorkPlanner;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds due events that nobody is delivering, and says what they wait for. It judges by the rows in the store and not by
 * the relay's plans, so it also catches causes that it cannot name. {@link #check} runs as a chore; any thread may call
 * {@link #stalls}, which needs neither the store nor the timers.
 */
public final class ProgressWatch {
    private static final System.Logger LOG = System.getLogger(ProgressWatch.class.getName());
    private static final Duration LONGEST_PATIENCE = Duration.ofSeconds(30);
    private static final Duration SHORTEST_PATIENCE = Duration.ofSeconds(6);
    private static final int CHECKS_PER_PATIENCE = 6;
    private static final int STALLS_LOGGED = 10;

    /** The parts of the relay that it looks at. */
    public record Sources(
            HandlerRegistry handlers,
            QueueMigrations moves,
            WorkPlanner agenda,
            Scheduler dispatcher,
            Poll poll,
            NodeLease lease,
            LeaseGuard tenure,
            Outage outage) {}

    /** How often to {@link #check}. */
    public final Duration interval;

    private final Duration patience;
    private final Relay.Options options;
    private final Store store;
    private final Time time;
    private final Sources relay;
    private final Map<String, QueueWatch> watches = new HashMap<>();
    private volatile Map<String, String> stalledQueues = Map.of();
    private volatile long checkedAt;
    private long lockFailures;
    private long lockFailedAt;
    private Set<String> logged = Set.of();

    public ProgressWatch(Relay.Options options, Relay.Parts parts, Sources relay) {
        this.options = options;
        this.store = parts.store();
        this.time = parts.time();
        this.relay = relay;
        // A takeover must have time to happen.
        Duration threeLeases = options.leaseDuration().multipliedBy(3);
        patience = Collections.min(List.of(Collections.max(List.of(threeLeases, SHORTEST_PATIENCE)), LONGEST_PATIENCE));
        interval = patience.dividedBy(CHECKS_PER_PATIENCE);
        checkedAt = time.nanos();
        lockFailedAt = checkedAt - patience.toNanos();
    }

    /** Counts from now, since the time that an application takes to start is no stall once it is over. */
    public void restart() {
        checkedAt = time.nanos();
    }

    public void check() {
        Store.Summary survey = relay.poll().surveyNoOlderThan(interval);
        long now = time.nanos();
        if (lockFailures != relay.outage().lockFailures()) {
            lockFailures = relay.outage().lockFailures();
            lockFailedAt = now;
        }
        var queues = new HashSet<>(relay.handlers().queues());
        queues.addAll(relay.moves().formerQueuesOf(queues));
        queues.retainAll(survey.occupied());
        watches.keySet().retainAll(queues);
        Map<String, String> repeating = relay.agenda().unrecorded.repeatingFor(patience);
        var stalled = new HashMap<String, String>();
        for (String queue : queues) {
            judge(queue, survey.heldUntil().getOrDefault(queue, 0L), now)
                    .or(() -> Optional.ofNullable(repeating.get(queue))
                            .map(cause -> "an event is called again and again, because " + cause))
                    .ifPresent(cause -> stalled.put(queue, "Due events wait in " + queue + ": " + cause + '.'));
        }
        stalledQueues = stalled;
        checkedAt = time.nanos();
    }

    private Optional<String> judge(String queue, long heldUntil, long now) {
        // An event that no commit announces waits for a poll, however rare the settings make those.
        QueueWatch watch = watches.computeIfAbsent(
                queue,
                unused -> new QueueWatch(
                        queue,
                        store,
                        Collections.max(List.of(patience, options.pollInterval().multipliedBy(2))),
                        now));
        QueueWatch.Activity activity = relay.dispatcher().apply(() -> activityIn(queue));
        ClusterView others = relay.lease().live();
        if (watch.keepsChangingHands(others, now)) {
            return Optional.of("nodes that lack each other's handlers keep handing it over. If they are of different"
                    + " applications, give each its own outbox.table-prefix");
        }
        Shards ofOthers = heldUntil == Store.Summary.PAUSED ? Shards.NONE : others.claimsIn(queue);
        return watch.overdueRow(activity, ofOthers, now, time.millis())
                .map(row -> causeOf(row, activity, others, heldUntil, now));
    }

    private QueueWatch.Activity activityIn(String name) {
        QueueState queue = relay.agenda().queue(name);
        Set<Long> longCalls = relay.agenda().slots.running().stream()
                .filter(job -> job.queue == queue && job.startedAt - checkedAt < 0 && job.isInCall())
                .flatMap(job -> job.rows.stream())
                .map(Lane::keyOf)
                .collect(toSet());
        return new QueueWatch.Activity(queue.owned(), queue.outcomes, longCalls);
    }

    private String causeOf(Row row, QueueWatch.Activity activity, ClusterView others, long heldUntil, long now) {
        if (heldUntil == Store.Summary.PAUSED) {
            return "it is paused";
        }
        if (heldUntil > time.millis() - interval.toMillis()) {
            return "a handler has thrown RetryLater";
        }
        if (relay.handlers().of(row) == null
                && !others.handlerNames().contains(row.envelope().handler())) {
            return "no live node has their handler";
        }
        if (relay.outage().isOngoing()) {
            return "the outbox's statements fail";
        }
        if (now - lockFailedAt < patience.toNanos()) {
            return "another transaction holds a lock on the outbox's rows or tables";
        }
        if (!activity.owned().has(Shards.of(row.lane(), row.id()))
                || !relay.tenure().mayStartWork()) {
            return "no node with a running worker owns them";
        }
        if (!activity.longCalls().isEmpty()) {
            return "its running calls have not ended";
        }
        return relay.dispatcher().apply(() -> {
            ConcurrencyLimiter slots = relay.agenda().slots;
            if (slots.isAtCeiling() || slots.roomForPayloads() <= 0) {
                return "the calls of other queues hold every slot, or all memory for payloads";
            }
            return relay.moves().any()
                    ? "earlier events of a moved handler must go first"
                    : "no call comes to an outcome";
        });
    }

    /** A sentence for each stall. It logs those that are new, and the end of the last. */
    public List<String> stalls() {
        var stalls = new TreeMap<String, String>();
        if (!relay.tenure().isStopping()) {
            String forLong = " for over " + patience.toSeconds() + " s";
            stalls.putAll(stalledQueues);
            relay.dispatcher()
                    .apply(() -> relay.dispatcher().overdue(patience, queue -> true))
                    .forEach(wait -> stalls.put(' ' + wait, wait + " has been waiting" + forLong + '.'));
            if (stalls.isEmpty()
                    && time.nanos() - checkedAt > patience.plus(interval).toNanos()) {
                stalls.put(
                        "",
                        "The outbox has not read its tables" + forLong + ": it has not started, or cannot reach them.");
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
            LOG.log(INFO, "Delivery is no longer stalled");
        }
        logged = Set.copyOf(stalls.keySet());
    }
}
