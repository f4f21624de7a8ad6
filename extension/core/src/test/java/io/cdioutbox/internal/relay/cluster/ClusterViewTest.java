package io.cdioutbox.internal.relay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Ordering;
import io.cdioutbox.internal.store.Shards;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ClusterViewTest {

    @Test
    void sharesCoverEachShardOnceAndNoneIsAboveItsPart() {
        var random = new Random(1);
        for (int size = 1; size <= 30; size++) {
            var nodes = new HashMap<String, NodeAdvertisement>();
            random.longs(size).forEach(id -> nodes.put(Long.toHexString(id), worker("handler", Map.of())));
            var view = new ClusterView(nodes);

            Shards covered = Shards.NONE;
            for (String node : nodes.keySet()) {
                Shards share = view.shareOf(node, "queue");
                assertThat(share.and(covered)).isEqualTo(Shards.NONE);
                assertThat(share.size()).isLessThanOrEqualTo(Shards.COUNT / size + 1);
                covered = covered.or(share);
            }
            assertThat(covered).isEqualTo(Shards.ALL);
        }
    }

    @Test
    void everyReleaseWorksOutTheSameShares() {
        var view = new ClusterView(Map.of("a", worker("handler", Map.of()), "b", worker("handler", Map.of())));

        assertThat(view.shareOf("a", "queue")).isEqualTo(new Shards(0x49b66ca679739c1L));
    }

    @Test
    void aQueueGoesToTheNodesThatHaveTheHandlerLastAskedFor() {
        var view = new ClusterView(Map.of(
                "a", worker("old", Map.of("queue", new NodeAdvertisement.Need("new", 2))),
                "b", worker("new", Map.of("queue", new NodeAdvertisement.Need("old", 1)))));

        assertThat(view.shareOf("a", "queue")).isEqualTo(Shards.NONE);
        assertThat(view.shareOf("b", "queue")).isEqualTo(Shards.ALL);
    }

    @Test
    void everyLaneLiesWithinTheRangeOfItsShard() {
        new Random(2).longs(10_000, 0, Long.MAX_VALUE).forEach(lane -> {
            Shards shard = Shards.NONE.with(Shards.of(lane, 0));
            assertThat(lane).isBetween(shard.firstLane(), shard.lastLane());
            assertThat(Shards.of(shard.firstLane(), 0)).isEqualTo(Shards.of(shard.lastLane(), 0));
        });
    }

    private static NodeAdvertisement worker(String handler, Map<String, NodeAdvertisement.Need> needs) {
        var declared = new NodeAdvertisement.DeclaredHandler(Set.of(handler), "queue", Ordering.PER_KEY);
        return new NodeAdvertisement(true, Set.of(declared), Set.of("queue"), Map.of(), needs);
    }
}
