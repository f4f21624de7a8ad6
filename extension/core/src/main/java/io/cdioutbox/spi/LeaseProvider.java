package io.cdioutbox.spi;

import java.time.Duration;
import java.util.List;

/**
 * Stores the leases by which the nodes of a cluster divide the work. A CDI bean of this type replaces the lease table.
 * It must be thread-safe, and must throw an unchecked exception when a call fails.
 *
 * <p>Each node has one lease, which only that node renews, and which lists the work that it claims. A node writes its
 * claims, reads all leases, and takes only what no other unexpired lease claims. So a provider needs no locks, but a
 * read must see every write that has returned.
 *
 * <p>If a provider loses a lease, a handler may be called twice. Its database writes still commit only once.
 */
public interface LeaseProvider {

    /**
     * Stores the lease, to expire after {@code duration} by the provider's own clock. Does nothing if the node has a
     * stored lease with a higher sequence.
     */
    void renew(Lease lease, Duration duration);

    /** Returns every stored lease, expired ones included: they show the other nodes that a node has crashed. */
    List<Stored> leases();

    /** Removes the lease, unless its node has renewed it with a higher sequence since. */
    void release(Lease lease);

    /**
     * The work that one node claims.
     *
     * @param node the node's id, at most 64 ASCII characters
     * @param sequence a number that rises with each renewal
     * @param terms text of any length, which the provider stores without interpreting it
     */
    record Lease(String node, long sequence, String terms) {}

    /** A node's latest lease, and whether it has expired by the provider's clock. */
    record Stored(Lease lease, boolean expired) {}
}
