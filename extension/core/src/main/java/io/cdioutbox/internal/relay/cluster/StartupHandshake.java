package io.cdioutbox.internal.relay.cluster;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Runs before a node's first heartbeat. If a live node stores the rows of one of this node's handlers in another place,
 * it publishes this node's handlers, and waits until every such node has read them. Any thread may call it.
 *
 * <p>A node reads all leases between any two of its renewals, and before it takes a shard. So it is sure to know once
 * it has renewed twice, or is seen with no claim.
 */
public final class StartupHandshake {
    private static final System.Logger LOG = System.getLogger(StartupHandshake.class.getName());
    private static final long BETWEEN_READS = MILLISECONDS.toNanos(200);
    private static final long WAIT_FOR_PROVIDER = SECONDS.toNanos(2);

    private final NodeAdvertisement own;
    private final NodeLease lease;
    private final LeaseGuard guard;
    private final Time time;
    private final Map<String, Long> firstRenewals = new HashMap<>();
    private volatile Set<String> awaited = Set.of();
    private boolean done;

    public StartupHandshake(HandlerRegistry handlers, NodeLease lease, LeaseGuard guard, Time time) {
        this.own = new NodeAdvertisement(false, NodeAdvertisement.declare(handlers), Set.of(), Map.of(), Map.of());
        this.lease = lease;
        this.guard = guard;
        this.time = time;
    }

    /**
     * Throws if the database fails, or if the lease provider fails while a handler is known to have moved. It may then
     * be called again.
     */
    public synchronized void complete(QueueMigrations migrations) {
        if (!done && readLeases(migrations) && migrations.any()) {
            awaited = unawareNodes(migrations);
            if (!awaited.isEmpty()) {
                LOG.log(INFO, "A handler has moved. This node fires once the nodes {0} know of that.", awaited);
            }
            while (!awaited.isEmpty() && !guard.isStopping()) {
                time.linger(BETWEEN_READS);
                awaited = unawareNodes(migrations);
            }
        }
        done = true;
    }

    public Set<String> awaited() {
        return awaited;
    }

    /** Leases may be kept elsewhere than in the database, and firing must not depend on that place being up. */
    private boolean readLeases(QueueMigrations migrations) {
        long deadline = time.nanos() + WAIT_FOR_PROVIDER;
        while (true) {
            try {
                migrations.published(lease.readAll());
                return true;
            } catch (RuntimeException e) {
                if (e instanceof StoreException || migrations.any()) {
                    throw e;
                }
                if (time.nanos() - deadline > 0) {
                    LOG.log(
                            WARNING,
                            () -> "The leases cannot be read, so this node fires before the others know of it."
                                    + " If it has moved a handler, order may slip until they do:" + Causes.forLog(e));
                    return false;
                }
                time.linger(BETWEEN_READS);
            }
        }
    }

    private Set<String> unawareNodes(QueueMigrations migrations) {
        lease.introduce(own);
        lease.read();
        var unaware = new TreeSet<String>();
        lease.live().nodes().forEach((node, advertisement) -> {
            long renewal = lease.sequenceOf(node);
            long first = firstRenewals.computeIfAbsent(node, unused -> renewal);
            if (!advertisement.claims().isEmpty() && migrations.differFrom(advertisement) && renewal < first + 2) {
                unaware.add(node);
            }
        });
        return unaware;
    }
}
