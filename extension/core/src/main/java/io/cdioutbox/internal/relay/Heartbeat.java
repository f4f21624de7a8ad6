package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;

import io.cdioutbox.internal.relay.cluster.LeaseGuard;

import io.cdioutbox.internal.relay.cluster.ClusterView;

import io.cdioutbox.internal.relay.schedule.QueueState;

import io.cdioutbox.internal.relay.cluster.NodeLease;

import io.cdioutbox.internal.relay.cluster.QueueMigrations;

import io.cdioutbox.internal.relay.schedule.Scheduler;

import io.cdioutbox.internal.relay.schedule.WorkPlanner;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Shards;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps this node's share of the work in step with the cluster. A node writes its claims and then reads everyone's, so
 * of two nodes that claim one shard at least one sees the other, and does not take it. A claim is given up only when
 * nothing of the shard is running. It runs as a chore, on one thread at a time.
 */
final class Heartbeat {
    private static final System.Logger LOG = System.getLogger(Heartbeat.class.getName());
    private static final int ROUNDS = 3;

    private final Relay.Options options;
    private final HandlerRegistry handlers;
    private final Set<NodeAdvertisement.Declared> declared;
    private final NodeLease lease;
    private final LeaseGuard tenure;
    private final QueueMigrations moves;
    private final WorkPlanner agenda;
    private final Scheduler dispatcher;
    private final RelayListener listener;
    private final Map<String, NodeAdvertisement.Need> needs = new HashMap<>();
    private final Set<String> orphansReported = new HashSet<>();

    /** The claims that were confirmed and have stood ever since, whether or not new work starts in them. */
    private final Map<String, Shards> confirmed = new HashMap<>();

    /** Whether the leases were read since the last renewal. */
    private boolean hasRead;

    private volatile boolean hasLeft;

    /**
     * What a beat came to.
     *
     * @param others the other live nodes
     * @param gained whether this node has shards that it did not have
     * @param settled whether it has exactly the shards that it should
     */
    record Beat(ClusterView others, boolean gained, boolean settled) {}

    Heartbeat(
            Relay.Options options,
            HandlerRegistry handlers,
            NodeLease lease,
            LeaseGuard tenure,
            QueueMigrations moves,
            WorkPlanner agenda,
            Scheduler dispatcher,
            RelayListener listener) {
        this.options = options;
        this.handlers = handlers;
        this.lease = lease;
        this.tenure = tenure;
        this.moves = moves;
        this.agenda = agenda;
        this.dispatcher = dispatcher;
        this.listener = listener;
        declared = handlers.all().stream()
                .map(handler -> new NodeAdvertisement.Declared(handler.names(), handler.queue(), handler.ordering()))
                .collect(Collectors.toSet());
    }

    /** Whether the node has stopped, and released its lease. */
    boolean hasLeft() {
        return hasLeft;
    }

    /** Terms that name this node's handlers, and ask for nothing. */
    NodeAdvertisement termsBeforeStart() {
        return new NodeAdvertisement(false, declared, Set.of(), Map.of(), Map.of());
    }

    Beat beat() {
        if (!hasRead) {
            readLeases();
        }
        askForMissingHandlers();
        boolean gained = false;
        for (int round = 1; ; round++) {
            NodeAdvertisement offer = offer();
            Map<String, Shards> wanted = share(offer);
            Map<String, Shards> claims = dispatcher.apply(() -> keepTo(wanted));
            if (tenure.isStopping() && claims.isEmpty()) {
                lease.release();
                hasLeft = true;
                return new Beat(new ClusterView(Map.of()), false, true);
            }
            hasRead = false;
            // While a handler moves, a new node is waiting for this one's renewals.
            lease.publish(offer.withClaims(claims), moves.any(), this::disown);
            if (!readLeases()) {
                disown();
                return new Beat(lease.live(), false, false);
            }
            ClusterView others = lease.live();
            ClusterView crashed = lease.crashed();
            gained |= dispatcher.apply(() -> take(wanted, others, crashed));
            boolean current = wanted.equals(share(offer));
            if (current || round == ROUNDS) {
                lease.clearCrashes(offer);
                reportContention(wanted, others);
                return new Beat(
                        others, gained, current && claims.equals(wanted) && dispatcher.apply(() -> owns(wanted)));
            }
        }
    }

    /** Tells whether this node's own lease is stored and live. */
    private boolean readLeases() {
        boolean intact = lease.read();
        moves.published(lease.live());
        hasRead = true;
        return intact;
    }

    /** This node's terms, before its claims. */
    private NodeAdvertisement offer() {
        var served = new HashSet<String>();
        if (options.worker()) {
            served.addAll(handlers.queues());
            served.add(Relay.CHORES);
        } else {
            dispatcher.change(() -> agenda.dispatches.forEach(dispatch -> served.addAll(dispatch.queues())));
        }
        served.addAll(moves.formerQueuesOf(served));
        return new NodeAdvertisement(
                options.worker(), declared, tenure.wantsWork() ? served : Set.of(), Map.of(), Map.copyOf(needs));
    }

    private Map<String, Shards> share(NodeAdvertisement offer) {
        ClusterView roster = lease.live().with(options.node(), offer);
        var share = new HashMap<String, Shards>();
        for (String queue : offer.served()) {
            share.put(
                    queue,
                    offer.worker()
                            ? roster.shareOf(options.node(), queue)
                            : roster.leftoversFor(options.node(), queue));
        }
        share.values().removeIf(Shards::isEmpty);
        return share;
    }

    /**
     * Starts nothing more outside the wanted shards, and returns those together with the ones still running. A shard
     * that a slow handler keeps from being handed over goes on being served, or its other lanes would wait too.
     */
    private Map<String, Shards> keepTo(Map<String, Shards> wanted) {
        var claims = new HashMap<>(wanted);
        for (QueueState queue : agenda.queues()) {
            Shards served = wanted.getOrDefault(queue.name, Shards.NONE).or(agenda.slowShards(queue));
            Shards claimed = claims.merge(queue.name, queue.busyShards(), Shards::or);
            Shards standing = confirmed.getOrDefault(queue.name, Shards.NONE).and(claimed);
            confirmed.put(queue.name, standing);
            queue.own(standing.and(served), Shards.NONE);
        }
        if (dispatcher.exclusiveChoreIsRunning()) {
            claims.merge(Relay.CHORES, Shards.NONE.with(0), Shards::or);
        }
        claims.values().removeIf(Shards::isEmpty);
        return claims;
    }

    private boolean take(Map<String, Shards> wanted, ClusterView others, ClusterView crashed) {
        boolean gained = false;
        for (Map.Entry<String, Shards> share : wanted.entrySet()) {
            QueueState queue = agenda.queue(share.getKey());
            Shards free = share.getValue().without(queue.owned()).without(others.claimsIn(queue.name));
            if (!free.isEmpty()) {
                queue.own(queue.owned().or(free), crashed.claimsIn(queue.name));
                confirmed.merge(queue.name, free, Shards::or);
                gained = true;
            }
        }
        return gained;
    }

    private void reportContention(Map<String, Shards> wanted, ClusterView others) {
        wanted.forEach((queue, share) -> {
            if (!queue.equals(Relay.CHORES)
                    && !share.and(others.claimsIn(queue)).isEmpty()) {
                listener.contended(queue);
            }
        });
    }

    private boolean owns(Map<String, Shards> wanted) {
        return wanted.entrySet().stream()
                .allMatch(share -> agenda.queue(share.getKey()).owned().equals(share.getValue()));
    }

    /** Others may have taken over while the lease was not held, so every claim has to be confirmed anew. */
    private void disown() {
        confirmed.clear();
        dispatcher.change(() -> agenda.queues().forEach(queue -> queue.own(Shards.NONE, Shards.NONE)));
    }

    /** Yields a queue to nodes that can run a row which this one cannot, or reports the row as an orphan. */
    private void askForMissingHandlers() {
        var missing = new HashMap<String, Set<String>>();
        dispatcher.change(() -> agenda.queues().stream()
                .filter(queue -> !queue.reader.missingHandlers.isEmpty())
                .forEach(queue -> {
                    missing.put(queue.name, Set.copyOf(queue.reader.missingHandlers));
                    queue.reader.missingHandlers.clear();
                }));
        missing.forEach((queue, names) -> names.forEach(handler -> {
            need(queue, handler);
            reportIfOrphaned(queue, handler);
        }));
        moves.strangers().forEach(filing -> reportIfOrphaned(filing.queue(), filing.handler()));
    }

    private void need(String queue, String handler) {
        ClusterView roster = lease.live().with(options.node(), offer());
        NodeAdvertisement.Need latest = roster.latestNeed(queue).orElse(new NodeAdvertisement.Need(handler, 0));
        boolean yielding = latest.turn() > 0
                && handlers.named(latest.handler()) == null
                && !roster.ableToRun(queue, latest.handler()).isEmpty();
        if (!yielding && !roster.ableToRun(queue, handler).isEmpty()) {
            needs.put(queue, new NodeAdvertisement.Need(handler, latest.turn() + 1));
        }
    }

    private void reportIfOrphaned(String queue, String handler) {
        if (!orphansReported.contains(handler)
                && lease.live().nodes().values().stream().noneMatch(terms -> terms.has(handler))) {
            orphansReported.add(handler);
            LOG.log(WARNING, () -> ("The queue %s holds events for %s, a handler that no live node has. They are kept."
                            + " If it was renamed, give its successor @Durable(aliases = \"%2$s\").")
                    .formatted(queue, handler)
                    .replaceAll("\\p{Cntrl}", "?"));
        }
    }
}
