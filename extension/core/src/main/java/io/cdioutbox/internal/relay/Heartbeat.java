package io.cdioutbox.internal.relay;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.ClusterView;
import io.cdioutbox.internal.relay.cluster.LeaseGuard;
import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;
import io.cdioutbox.internal.relay.cluster.NodeLease;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.cluster.Wakeups;
import io.cdioutbox.internal.relay.schedule.PeriodicTask;
import io.cdioutbox.internal.relay.schedule.Scheduler;
import io.cdioutbox.internal.relay.schedule.ShardOwnership;
import io.cdioutbox.internal.relay.schedule.StorePlanner;
import io.cdioutbox.internal.relay.schedule.WorkPlanner;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreNames;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Renews this node's lease, and takes and gives up shards to match its share. A node writes its claims and then reads
 * everyone's. So of two nodes that claim one shard, at least one sees the other and does not take it. Its task runs on
 * one thread at a time.
 */
final class Heartbeat {
    private static final System.Logger LOG = System.getLogger(Heartbeat.class.getName());
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(1);

    /** How often one heartbeat may write and read the leases, if each read changes this node's share. */
    private static final int ROUNDS = 3;

    final PeriodicTask task;

    private final boolean worker;
    private final HandlerRegistry handlers;
    private final Set<NodeAdvertisement.DeclaredHandler> declared;
    private final Set<String> rated;
    private final NodeLease lease;
    private final LeaseGuard guard;
    private final Collection<StoreRelay> stores;
    private final Scheduler scheduler;
    private final ShardOwnership shards;
    private final Wakeups wakeups;
    private final Map<String, NodeAdvertisement.Need> needs = new HashMap<>();
    private final Set<String> orphansReported = new HashSet<>();
    private boolean hasReadSinceRenewal;
    private volatile boolean ownsItsShare;
    private volatile boolean hasLeft;

    /** {@code stores} are those that have started. They may change at any time. */
    Heartbeat(
            boolean worker,
            HandlerRegistry handlers,
            NodeLease lease,
            LeaseGuard guard,
            Collection<StoreRelay> stores,
            Scheduler scheduler,
            Wakeups wakeups) {
        this.worker = worker;
        this.handlers = handlers;
        this.lease = lease;
        this.guard = guard;
        this.stores = stores;
        this.scheduler = scheduler;
        this.wakeups = wakeups;
        declared = NodeAdvertisement.declare(handlers);
        rated = handlers.all().stream()
                .filter(handler -> handler.pacing().hasRate())
                .map(Handler::queue)
                .collect(Collectors.toSet());
        shards = new ShardOwnership(scheduler);
        Duration interval = Collections.min(List.of(LONGEST_INTERVAL, lease.duration.dividedBy(4)));
        task = new PeriodicTask("The heartbeat", interval, false, this::run);
    }

    /** Whether the node has stopped, and released its lease. */
    boolean hasLeft() {
        return hasLeft;
    }

    /** Whether the last heartbeat left this node with exactly the shards that it should have. */
    boolean ownsItsShare() {
        return ownsItsShare;
    }

    boolean isFailing() {
        return scheduler.lastFailure(task).isPresent();
    }

    private void run() {
        if (hasLeft) {
            return;
        }
        if (!hasReadSinceRenewal) {
            readLeases();
        }
        stores.forEach(this::askForMissingHandlers);
        boolean gained = false;
        for (int round = 1; ; round++) {
            NodeAdvertisement offer = offer();
            Map<String, Shards> wanted = lease.shareFor(offer);
            Map<String, Shards> claims = shards.restrictTo(wanted);
            boolean leaving = guard.isStopping() && claims.isEmpty();
            if (leaving && scheduler.read(WorkPlanner::isStoringReservations)) {
                // A turn that this node has reserved and not used goes back first, or a slow rate would lose it.
                scheduler.runWithin(task, Time.TICK);
            } else if (leaving) {
                lease.release();
                hasLeft = true;
                finish(new ClusterView(Map.of()), false, true);
                return;
            }
            hasReadSinceRenewal = false;
            // While a handler moves, a new node is waiting for this one's renewals.
            lease.publish(
                    offer.withClaims(claims),
                    stores.stream()
                            .anyMatch(store -> store.services.migrations().any()),
                    shards::dropAll);
            if (!readLeases()) {
                shards.dropAll();
                finish(lease.live(), false, false);
                return;
            }
            ClusterView others = lease.live();
            gained |= shards.takeFree(wanted, others, lease.crashed());
            boolean current = wanted.equals(lease.shareFor(offer));
            if (current || round == ROUNDS) {
                lease.clearCrashes(offer);
                reportContention(wanted, others);
                finish(others, gained, current && claims.equals(wanted) && shards.ownsExactly(wanted));
                return;
            }
        }
    }

    private void finish(ClusterView others, boolean gainedShards, boolean hasItsShare) {
        wakeups.connect(
                others.hasWorker(),
                !guard.isStopping() && worker && !others.nodes().isEmpty());
        ownsItsShare = hasItsShare;
        if (gainedShards) {
            stores.stream()
                    .filter(store -> worker || !dispatchedQueues(store).isEmpty())
                    .forEach(StoreRelay::scanNow);
        }
        if (!hasItsShare) {
            scheduler.runWithin(task, task.interval().dividedBy(5));
        }
    }

    /** Returns whether this node's own lease is stored and live. */
    private boolean readLeases() {
        boolean intact = lease.read();
        ClusterView others = lease.live();
        stores.forEach(store -> store.services.migrations().published(others));
        hasReadSinceRenewal = true;
        return intact;
    }

    /** This node's advertisement, without its claims. */
    private NodeAdvertisement offer() {
        var served = new HashSet<String>();
        if (worker) {

            stores.forEach(store -> served.add(QueueKeys.ofExclusiveTasks(store.id())));
        }
        for (StoreRelay store : stores) {
            Set<String> queues = worker ? handlers.queues() : dispatchedQueues(store);
            store.services.withFormerQueues(queues).forEach(queue -> served.add(QueueKeys.inLease(store.id(), queue)));
        }
        return new NodeAdvertisement(
                        worker, declared, guard.wantsWork() ? served : Set.of(), Map.of(), Map.copyOf(needs))
                .withRates(rated);
    }

    private static Set<String> dispatchedQueues(StoreRelay store) {
        return store.scheduler.read(StorePlanner::dispatchedQueues);
    }

    private void reportContention(Map<String, Shards> wanted, ClusterView others) {
        wanted.forEach((key, share) -> {
            if (!share.and(others.claimsIn(key)).isEmpty()) {
                stores.forEach(store -> QueueKeys.queueOf(key, store.id())
                        .filter(queue -> !queue.equals(NodeAdvertisement.EXCLUSIVE_TASKS))
                        .ifPresent(store.listener::contended));
            }
        });
    }

    /** For a row whose handler this node lacks: offers its queue to the nodes that have it, or logs an orphan. */
    private void askForMissingHandlers(StoreRelay store) {
        String suffix = StoreNames.suffix(store.id());
        store.scheduler
                .read(StorePlanner::takeMissingHandlers)
                .forEach((queue, names) -> names.forEach(handler -> {
                    need(QueueKeys.inLease(store.id(), queue), handler);
                    reportIfOrphaned(queue + suffix, handler);
                }));
        store.services
                .migrations()
                .unknownPlacements()
                .forEach(placement -> reportIfOrphaned(placement.queue() + suffix, placement.handler()));
    }

    private void need(String queue, String handler) {
        ClusterView view = lease.liveWith(offer());
        NodeAdvertisement.Need latest = view.latestNeed(queue).orElse(new NodeAdvertisement.Need(handler, 0));
        boolean alreadyHandingOver = latest.turn() > 0
                && handlers.named(latest.handler()) == null
                && !view.ableToRun(queue, latest.handler()).isEmpty();
        if (!alreadyHandingOver && !view.ableToRun(queue, handler).isEmpty()) {
            needs.put(queue, new NodeAdvertisement.Need(handler, latest.turn() + 1));
        }
    }

    private void reportIfOrphaned(String queue, String handler) {
        if (!orphansReported.contains(handler) && !lease.live().handlerNames().contains(handler)) {
            orphansReported.add(handler);
            String remedy = handler.matches("\\w+:.+\\(.+\\)")
                    ? "If its destination has changed, name the former one and the current one in outbox.publish.redirects."
                    : "If it was renamed, give its successor @Durable(aliases = \"%2$s\").";
            LOG.log(WARNING, () -> ("The queue %s holds events for %s, a handler that no live node has. They are kept. "
                            + remedy)
                    .formatted(queue, handler)
                    .replaceAll("\\p{Cntrl}", "?"));
        }
    }
}
