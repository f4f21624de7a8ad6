package io.cdioutbox.internal.relay.cluster;

import io.cdioutbox.internal.relay.Relay;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.store.Time;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProvider.Lease;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This node's dealings with the lease provider. Only the heartbeat calls it, and before that the introduction, apart from {@link #live} and {@link #readAll}. */
public final class NodeLease {
    /** A crash that no node has taken over from is remembered this long, for its application to come back. */
    private static final Duration CRASH_MEMORY = Duration.ofDays(7);

    private static final Duration TIME_TO_START = Duration.ofMinutes(2);

    private record Seen(Lease lease, NodeAdvertisement terms, boolean expired, long since) {}

    private final String node;
    private final Duration duration;
    private final LeaseProvider provider;
    private final Time time;
    private final LeaseGuard tenure;
    private volatile Map<String, Seen> others = Map.of();
    private long sequence;
    private @Nullable NodeAdvertisement published;
    private long renewedAt;

    public NodeLease(Relay.Options options, Relay.Parts parts, LeaseGuard tenure) {
        this.node = options.node();
        this.duration = options.leaseDuration();
        this.provider = parts.leases();
        this.time = parts.time();
        this.tenure = tenure;
    }

    /**
     * Stores the terms if they are new or the lease is due for renewal. If the lease had lapsed, {@code lapsed} runs
     * before it counts as held again.
     */
    public void publish(NodeAdvertisement terms, boolean evenIfSame, Runnable lapsed) {
        long now = time.nanos();
        if (!evenIfSame && terms.equals(published) && now - renewedAt < duration.toNanos() / 4) {
            return;
        }
        published = null;
        provider.renew(new Lease(node, ++sequence, terms.write()), duration);
        if (!tenure.holdsLease()) {
            lapsed.run();
        }
        // Counted from before the renewal was sent, and a little short, so that it ends here before it does there.
        tenure.extendTo(now + duration.toNanos() / 20 * 19);
        published = terms;
        renewedAt = now;
    }

    /** Stores terms before the first heartbeat, for as long as an application may take to start. They give no tenure. */
    void introduce(NodeAdvertisement terms) {
        provider.renew(new Lease(node, ++sequence, terms.write()), TIME_TO_START);
    }

    /** Reads the other nodes' leases, and tells whether this node's own is stored and live. */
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
            seen.put(lease.node(), new Seen(lease, before.terms(), stored.expired(), since));
        }
        others = seen;
        published = intact ? published : null;
        return intact;
    }

    /** The number of another node's latest renewal that was read. */
    long sequenceOf(String other) {
        return requireNonNull(others.get(other)).lease().sequence();
    }

    public ClusterView live() {
        return roster(false);
    }

    public ClusterView crashed() {
        return roster(true);
    }

    private ClusterView roster(boolean expired) {
        var nodes = new HashMap<String, NodeAdvertisement>();
        others.forEach((other, seen) -> {
            if (seen.expired() == expired) {
                nodes.put(other, seen.terms());
            }
        });
        return new ClusterView(nodes);
    }

    /** Removes the expired leases whose work this node's terms cover, once every node has had time to see them. */
    public void clearCrashes(NodeAdvertisement own) {
        for (Seen seen : others.values()) {
            boolean covered = own.served().containsAll(seen.terms().claims().keySet());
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
                        stored.lease().node(), NodeAdvertisement.read(stored.lease().terms())));
        return new ClusterView(nodes);
    }
}
