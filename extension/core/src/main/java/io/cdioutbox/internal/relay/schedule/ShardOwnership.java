package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.cluster.ClusterView;
import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;
import io.cdioutbox.internal.store.Shards;
import java.util.HashMap;
import java.util.Map;

/** Applies the heartbeat's decisions to this node's queues. One thread at a time uses it. */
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
            for (QueueState queue : planner.activateAll()) {
                Shards served = wanted.getOrDefault(queue.name, Shards.NONE).or(planner.slowShards(queue));
                Shards claimed = claims.merge(queue.name, queue.buffer.busyShards(), Shards::or);
                Shards kept = confirmed.getOrDefault(queue.name, Shards.NONE).and(claimed);
                confirmed.put(queue.name, kept);
                queue.own(kept.and(served), Shards.NONE);
            }
            if (scheduler.exclusiveTaskIsRunning()) {
                claims.merge(NodeAdvertisement.EXCLUSIVE_TASKS, Shards.NONE.with(0), Shards::or);
            }
            claims.values().removeIf(Shards::isEmpty);
            return claims;
        });
    }

    /** Takes the wanted shards that no other node claims, and returns whether any of them is new to this node. */
    public boolean takeFree(Map<String, Shards> wanted, ClusterView others, ClusterView crashed) {
        return scheduler.apply(planner -> {
            boolean gained = false;
            for (Map.Entry<String, Shards> share : wanted.entrySet()) {
                QueueState queue = planner.activate(share.getKey());
                Shards free = share.getValue().without(queue.owned()).without(others.claimsIn(queue.name));
                if (!free.isEmpty()) {
                    queue.own(queue.owned().or(free), crashed.claimsIn(queue.name));
                    confirmed.merge(queue.name, free, Shards::or);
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
        confirmed.clear();
        scheduler.change(planner -> planner.activateAll().forEach(queue -> queue.own(Shards.NONE, Shards.NONE)));
    }
}
