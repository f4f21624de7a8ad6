package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.cluster.ClusterView;
import io.cdioutbox.internal.store.Shards;
import java.util.HashMap;
import java.util.Map;

/** Applies the heartbeat's decisions to this node's queues, by their keys in a lease. One thread at a time uses it. */
public final class ShardOwnership {
    private final Scheduler scheduler;

    /** The claims that no other node contested and that were held ever since, even if no new work starts in them. */
    private final Map<String, Shards> confirmed = new HashMap<>();

    public ShardOwnership(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /**
     * Starts nothing more outside the wanted shards, and returns the claims to publish: the wanted shards, and those in
     * which something still runs. If a slow handler delays a handover, this node goes on serving that shard, or its
     * other lanes would wait too.
     */
    public Map<String, Shards> restrictTo(Map<String, Shards> wanted) {
        return scheduler.apply(planner -> {
            var claims = new HashMap<>(wanted);
            planner.shardsByKey(QueueState::busyShards).forEach((key, busy) -> claims.merge(key, busy, Shards::or));
            Map<String, Shards> slow = planner.shardsByKey(planner::slowShards);
            confirmed.replaceAll((key, shards) -> shards.and(claims.getOrDefault(key, Shards.NONE)));
            confirmed.forEach((key, kept) -> {
                Shards served = wanted.getOrDefault(key, Shards.NONE).or(slow.getOrDefault(key, Shards.NONE));
                planner.own(key, kept.and(served), Shards.NONE);
            });
            scheduler.runningExclusiveTasks().forEach(key -> claims.merge(key, Shards.NONE.with(0), Shards::or));
            claims.values().removeIf(Shards::isEmpty);
            return claims;
        });
    }

    /** Takes the wanted shards that no other node claims, and returns whether any of them is new to this node. */
    public boolean takeFree(Map<String, Shards> wanted, ClusterView others, ClusterView crashed) {
        return scheduler.apply(planner -> {
            boolean gained = false;
            for (Map.Entry<String, Shards> share : wanted.entrySet()) {
                String key = share.getKey();
                Shards free = share.getValue().without(planner.owned(key)).without(others.claimsIn(key));
                if (!free.isEmpty()) {
                    planner.own(key, planner.owned(key).or(free), crashed.claimsIn(key));
                    confirmed.merge(key, free, Shards::or);
                    gained = true;
                }
            }
            return gained;
        });
    }

    public boolean ownsExactly(Map<String, Shards> wanted) {
        return scheduler.read(planner ->
                wanted.keySet().stream().allMatch(queue -> planner.owned(queue).equals(wanted.get(queue))));
    }

    /** Others may have taken over while the lease was not held, so every claim has to be confirmed again. */
    public void dropAll() {
        scheduler.change(planner -> confirmed.keySet().forEach(key -> planner.own(key, Shards.NONE, Shards.NONE)));
        confirmed.clear();
    }
}
