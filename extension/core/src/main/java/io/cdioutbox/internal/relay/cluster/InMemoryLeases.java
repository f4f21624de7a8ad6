package io.cdioutbox.internal.relay.cluster;

import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProvider.Lease;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/** Leases that no other JVM sees: for an application that has chosen to run on one node. */
public final class InMemoryLeases implements LeaseProvider {

    private record Held(Lease lease, long endsAt) {}

    private final LongSupplier nanos;
    private final Map<String, Held> byNode = new HashMap<>();

    public InMemoryLeases(LongSupplier nanos) {
        this.nanos = nanos;
    }

    /** How the last run ended is unknown, so this assumes the worst: that it crashed while it owned these queues. */
    public static InMemoryLeases afterUnknownEnd(Collection<String> queues) {
        var claims = new HashMap<String, Shards>();
        queues.forEach(queue -> claims.put(queue, Shards.ALL));
        var leases = new InMemoryLeases(System::nanoTime);
        leases.renew(
                new Lease("last-run", 1, new NodeAdvertisement(true, Set.of(), Set.of(), claims, Map.of()).write()),
                Duration.ZERO);
        return leases;
    }

    @Override
    public synchronized void renew(Lease lease, Duration duration) {
        byNode.merge(
                lease.node(),
                new Held(lease, nanos.getAsLong() + duration.toNanos()),
                (stored, renewal) -> stored.lease().sequence() > lease.sequence() ? stored : renewal);
    }

    @Override
    public synchronized List<Stored> leases() {
        long now = nanos.getAsLong();
        return byNode.values().stream()
                .map(held -> new Stored(held.lease(), now - held.endsAt() >= 0))
                .toList();
    }

    @Override
    public synchronized void release(Lease lease) {
        byNode.computeIfPresent(lease.node(), (node, held) -> held.lease().sequence() > lease.sequence() ? held : null);
    }
}
