package io.cdioutbox.internal.relay.cluster;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProvider.Lease;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes this node's lease, and reads those of the others. Any thread may call {@link #live} and {@link #readAll}. The
 * other methods are for the startup handshake, and after it for the heartbeat.
 */
public final class NodeLease {
    /** The lease of a crashed node whose queues nobody serves is kept this long, in case its application comes back. */
    private static final Duration CRASH_MEMORY = Duration.ofDays(7);

    private static final Duration TIME_TO_START = Duration.ofMinutes(2);

    private record Seen(Lease lease, NodeAdvertisement advertisement, boolean expired, long since) {}

    public final Duration duration;

    private final String node;
    private final LeaseProvider provider;
    private final Time time;
    private final LeaseGuard guard;
    private volatile Map<String, Seen> others = Map.of();
    private long sequence;
    private @Nullable NodeAdvertisement published;
    private volatile @Nullable NodeAdvertisement lastPublished;
    private long renewedAt;

    public NodeLease(String node, Duration duration, LeaseProvider provider, Time time, LeaseGuard guard) {
        this.node = node;
        this.duration = duration;
        this.provider = provider;
        this.time = time;
        this.guard = guard;
    }

    /**
     * Stores the advertisement if it has changed, or the lease is due for renewal. If the lease had expired, {@code
     * lapsed} runs before it counts as held again.
     */
    public void publish(NodeAdvertisement advertisement, boolean evenIfSame, Runnable lapsed) {
        long now = time.nanos();
        if (!evenIfSame && advertisement.equals(published) && now - renewedAt < duration.toNanos() / 4) {
            return;
        }
        published = null;
        provider.renew(new Lease(node, ++sequence, advertisement.write()), duration);
        if (!guard.holdsLease()) {
            lapsed.run();
        }
        // Counted from before the renewal was sent, and cut a little short, so that the lease ends on this node before
        // it ends in the provider.
        guard.extendTo(now + duration.toNanos() / 20 * 19);
        published = advertisement;
        lastPublished = advertisement;
        renewedAt = now;
    }

    /** Publishes before the first heartbeat, for as long as an application may take to start. It permits no work. */
    void introduce(NodeAdvertisement advertisement) {
        provider.renew(new Lease(node, ++sequence, advertisement.write()), TIME_TO_START);
    }

    /** Reads the other nodes' leases, and returns whether this node's own is stored and live. */
    public boolean read() {
        var seen = new HashMap<String, Seen>();
        boolean intact = false;
        for (LeaseProvider.Stored stored : provider.leases()) {
            Lease lease = stored.lease();
            if (lease.node().equals(node)) {
                intact = !stored.expired() && lease.sequence() == sequence;
                continue;
            }
            Seen before = others.get(lease.node());
            if (before == null || !before.lease().terms().equals(lease.terms())) {
                before = new Seen(lease, NodeAdvertisement.read(lease.terms()), false, 0);
            }
            long since = before.expired() ? before.since() : time.nanos();
            seen.put(lease.node(), new Seen(lease, before.advertisement(), stored.expired(), since));
        }
        others = seen;
        published = intact ? published : null;
        return intact;
    }

    /** The number of another node's latest renewal that was read. */
    long sequenceOf(String other) {
        return requireNonNull(others.get(other)).lease().sequence();
    }

    /** The other live nodes, as of the last {@link #read}. */
    public ClusterView live() {
        return view(false);
    }

    /** The live nodes as of the last heartbeat, this one included. Any thread may call it. */
    public ClusterView lastKnown() {
        NodeAdvertisement own = lastPublished;
        return own == null ? live() : liveWith(own);
    }

    public ClusterView liveWith(NodeAdvertisement own) {
        return live().with(node, own);
    }

    /** For each queue, the shards that this node should own if it publishes the offer. */
    public Map<String, Shards> shareFor(NodeAdvertisement offer) {
        ClusterView view = liveWith(offer);
        var share = new HashMap<String, Shards>();
        for (String queue : offer.served()) {
            share.put(queue, offer.worker() ? view.shareOf(node, queue) : view.unclaimedFor(node, queue));
        }
        share.values().removeIf(Shards::isEmpty);
        return share;
    }

    /** Whether a node of release 1.0.0 was live at the last {@link #read}. Any thread may call it. */
    public boolean seesFirstRelease() {
        return others.values().stream()
                .anyMatch(seen -> !seen.expired() && seen.advertisement().schema() == 1);
    }

    public ClusterView crashed() {
        return view(true);
    }

    private ClusterView view(boolean expired) {
        var nodes = new HashMap<String, NodeAdvertisement>();
        others.forEach((other, seen) -> {
            if (seen.expired() == expired) {
                nodes.put(other, seen.advertisement());
            }
        });
        return new ClusterView(nodes);
    }

    /** Removes the expired leases whose queues this node serves, once every node has had time to see them. */
    public void clearCrashes(NodeAdvertisement own) {
        for (Seen seen : others.values()) {
            boolean covered =
                    own.served().containsAll(seen.advertisement().claims().keySet());
            Duration kept = covered ? duration : CRASH_MEMORY;
            if (seen.expired() && time.nanos() - seen.since() > kept.toNanos()) {
                provider.release(seen.lease());
            }
        }
    }

    public void release() {
        provider.release(new Lease(node, sequence, ""));
    }

    /** The live nodes as the provider has them now, this one included. Any thread may call it. */
    public ClusterView readAll() {
        var nodes = new HashMap<String, NodeAdvertisement>();
        provider.leases().stream()
                .filter(stored -> !stored.expired())
                .forEach(stored -> nodes.put(
                        stored.lease().node(),
                        NodeAdvertisement.read(stored.lease().terms())));
        return new ClusterView(nodes);
    }
}
