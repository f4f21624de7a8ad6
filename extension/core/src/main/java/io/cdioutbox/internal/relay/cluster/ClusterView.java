package io.cdioutbox.internal.relay.cluster;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.store.Shards;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Nodes and what each has published. Every node that reads the same leases works out the same shares from them, so
 * there is no leader.
 */
public record ClusterView(Map<String, NodeAdvertisement> nodes) {

    ClusterView with(String node, NodeAdvertisement advertisement) {
        var all = new HashMap<>(nodes);
        all.put(node, advertisement);
        return new ClusterView(all);
    }

    public Shards claimsIn(String queue) {
        return nodes.values().stream()
                .map(advertisement -> advertisement.claimsIn(queue))
                .reduce(Shards.NONE, Shards::or);
    }

    public boolean hasWorker() {
        return nodes.values().stream().anyMatch(NodeAdvertisement::worker);
    }

    public Set<String> handlerNames() {
        return nodes.values().stream()
                .flatMap(advertisement -> advertisement.handlers().stream())
                .flatMap(handler -> handler.names().stream())
                .collect(Collectors.toSet());
    }

    /** The workers of a queue that have a handler. */
    public List<String> ableToRun(String queue, String handler) {
        return workersOf(queue).stream()
                .filter(node -> requireNonNull(nodes.get(node)).has(handler))
                .toList();
    }

    public Optional<NodeAdvertisement.Need> latestNeed(String queue) {
        return nodes.values().stream()
                .flatMap(advertisement ->
                        Optional.ofNullable(advertisement.needs().get(queue)).stream())
                .max(Comparator.comparingLong(NodeAdvertisement.Need::turn)
                        .thenComparing(NodeAdvertisement.Need::handler));
    }

    /** The shards of a queue that a worker should own. */
    Shards shareOf(String node, String queue) {
        List<String> candidates = latestNeed(queue)
                .map(need -> ableToRun(queue, need.handler()))
                .filter(able -> !able.isEmpty())
                .orElseGet(() -> workersOf(queue));
        if (candidates.size() <= 1 || !candidates.contains(node)) {
            return candidates.contains(node) ? Shards.ALL : Shards.NONE;
        }
        if (hasRate(node, queue)) {
            // One node spaces all calls, so it needs no other's turns. The plain name gives it the queue in every
            // store.
            String name = QueueKeys.parse(queue).queue();
            String owner = Collections.max(candidates, Comparator.comparingLong(other -> score(other, name, 0)));
            return owner.equals(node) ? Shards.ALL : Shards.NONE;
        }
        // Rendezvous hashing moves few shards when a node comes or goes. The cap keeps the shares even.
        int cap = (Shards.COUNT + candidates.size() - 1) / candidates.size();
        int[] loads = new int[candidates.size()];
        Shards share = Shards.NONE;
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            int winner = -1;
            long best = Long.MIN_VALUE;
            for (int i = 0; i < loads.length; i++) {
                long score = score(candidates.get(i), queue, shard);
                if (loads[i] < cap && score >= best) {
                    winner = i;
                    best = score;
                }
            }
            loads[winner]++;
            share = candidates.get(winner).equals(node) ? share.with(shard) : share;
        }
        return share;
    }

    /**
     * The shards that a node which is no worker may take for a dispatch. Workers, and nodes whose ids sort first, keep
     * their claims.
     */
    Shards unclaimedFor(String node, String queue) {
        return nodes.entrySet().stream()
                .filter(other -> other.getValue().worker() || other.getKey().compareTo(node) < 0)
                .map(other -> other.getValue().claimsIn(queue))
                .reduce(Shards.ALL, Shards::without);
    }

    public List<Statistics.Node> describe(StoreId store) {
        return nodes.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .map(node -> new Statistics.Node(
                        node.getKey(), node.getValue().worker(), node.getValue().claimedFractions(store)))
                .toList();
    }

    /** While any worker has a rate for the queue, those that have none leave it alone. */
    private List<String> workersOf(String queue) {
        List<String> workers = nodes.entrySet().stream()
                .filter(node ->
                        node.getValue().worker() && node.getValue().served().contains(queue))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        List<String> rated =
                workers.stream().filter(node -> hasRate(node, queue)).toList();
        return rated.isEmpty() ? workers : rated;
    }

    private boolean hasRate(String node, String queue) {
        return requireNonNull(nodes.get(node))
                .rated()
                .contains(QueueKeys.parse(queue).queue());
    }

    /** Must be the same on every JVM and in every release, or nodes would disagree about their shares. */
    private static long score(String node, String queue, int shard) {
        long mixed = ((long) node.hashCode() << 32 ^ queue.hashCode()) + shard * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ mixed >>> 33) * 0xFF51AFD7ED558CCDL;
        mixed = (mixed ^ mixed >>> 33) * 0xC4CEB9FE1A85EC53L;
        return mixed ^ mixed >>> 33;
    }
}
