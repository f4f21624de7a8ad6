package io.cdioutbox.internal.relay.cluster;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Before a node's first heartbeat: if a live node files one of its handlers otherwise, publishes its handlers, and waits
 * until every such node knows of them. Any thread may call it.
 *
 * <p>A node reads all leases between any two renewals of its own, and before it takes a shard. So it knows once it has
 * renewed twice, or is seen without a claim.
 */
public final class StartupHandshake {
    private static final System.Logger LOG = System.getLogger(StartupHandshake.class.getName());
    private static final long BETWEEN_READS = MILLISECONDS.toNanos(200);
    private static final long WAIT_FOR_PROVIDER = SECONDS.toNanos(2);

    private final NodeAdvertisement own;
    private final NodeLease lease;
    private final QueueMigrations moves;
    private final LeaseGuard tenure;
    private final Time time;
    private final Map<String, Long> firstRenewals = new HashMap<>();
    private volatile Set<String> awaited = Set.of();
    private boolean done;

    public StartupHandshake(NodeAdvertisement own, NodeLease lease, QueueMigrations moves, LeaseGuard tenure, Time time) {
        this.own = own;
        this.lease = lease;
        this.moves = moves;
        this.tenure = tenure;
        this.time = time;
    }

    /** Throws if the database fails, or the leases do while a move is known. It may then be called again. */
    public synchronized void complete() {
        if (!done && readLeases() && moves.any()) {
            awaited = unawareNodes();
            if (!awaited.isEmpty()) {
                LOG.log(INFO, "A handler has moved. This node fires once the nodes {0} know of that.", awaited);
            }
            while (!awaited.isEmpty() && !tenure.isStopping()) {
                time.linger(BETWEEN_READS);
                awaited = unawareNodes();
            }
        }
        done = true;
    }

    public Set<String> awaited() {
        return awaited;
    }

    /** Leases may be kept elsewhere than in the database, and firing must not depend on that place being up. */
    private boolean readLeases() {
        long deadline = time.nanos() + WAIT_FOR_PROVIDER;
        while (true) {
            try {
                moves.published(lease.readAll());
                return true;
            } catch (RuntimeException e) {
                if (e instanceof StoreException || moves.any()) {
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

    private Set<String> unawareNodes() {
        lease.introduce(own);
        lease.read();
        var unaware = new TreeSet<String>();
        lease.live().nodes().forEach((node, terms) -> {
            long renewal = lease.sequenceOf(node);
            long first = firstRenewals.computeIfAbsent(node, unused -> renewal);
            if (!terms.claims().isEmpty() && moves.filesOtherwise(terms) && renewal < first + 2) {
                unaware.add(node);
            }
        });
        return unaware;
    }
}
