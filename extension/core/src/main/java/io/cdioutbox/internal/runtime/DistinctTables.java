package io.cdioutbox.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.jdbc.FoundTables;
import io.cdioutbox.internal.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps two stores from using the same tables, where each would deliver the other's events. The store that came first
 * keeps them, except that a tenant gives way to the default store and to a named one. Any thread may call it.
 */
final class DistinctTables {
    private static final Duration CLOSING_WAIT = Duration.ofSeconds(10);

    /** In the order of their first claims. So of two stores that are prepared at once, exactly one looks at the other. */
    private final Map<StoreRuntime, FoundTables> claims = new LinkedHashMap<>();

    /**
     * Returns the tenants that must give these tables up.
     *
     * @throws StoreException {@code MISCONFIGURED} if another store keeps them
     */
    List<StoreRuntime> claim(StoreRuntime store, FoundTables tables) {
        var displaced = new ArrayList<StoreRuntime>();
        for (Map.Entry<StoreRuntime, FoundTables> earlier : add(store, tables)) {
            StoreId other = earlier.getKey().id();
            if (other.equals(store.id()) || !tables.areSameAs(earlier.getValue()) || givesUpSoon(earlier.getKey())) {
                continue;
            }
            if (store.id().tenant() || !other.tenant()) {
                release(store);
                throw new StoreException(StoreException.Kind.MISCONFIGURED, refusal(store.id(), other), null);
            }
            displaced.add(earlier.getKey());
        }
        return displaced;
    }

    /** Call it once a store has stopped, or it could claim its tables again. */
    synchronized void release(StoreRuntime store) {
        claims.remove(store);
        notifyAll();
    }

    /** Waits for a tenant that is no longer listed: it keeps its tables until its last handler has returned. */
    private synchronized boolean givesUpSoon(StoreRuntime store) {
        long deadline = System.nanoTime() + CLOSING_WAIT.toNanos();
        try {
            while (store.isStopped() && claims.containsKey(store) && deadline - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !claims.containsKey(store);
    }

    /** Returns the earlier claims. A store that tries again keeps its place. */
    private synchronized List<Map.Entry<StoreRuntime, FoundTables>> add(StoreRuntime store, FoundTables tables) {
        if (!store.isStopped()) {
            claims.put(store, tables);
        }
        return claims.entrySet().stream()
                .takeWhile(claim -> claim.getKey() != store)
                .map(claim -> Map.entry(claim.getKey(), claim.getValue()))
                .toList();
    }

    private static String refusal(StoreId refused, StoreId other) {
        String named = refused.isDefault() ? other.name() : refused.name();
        return "The " + refused + " leads to the same tables as the " + other
                + ", so each would deliver the other's events. "
                + (refused.tenant()
                        ? "Have Tenants.dataSource give each tenant a database or a schema of its own. It is asked again"
                                + " after a restart, or after Tenants.all() has left the tenant out."
                        : "Set outbox.store." + named + ".datasource to another database, or set outbox.store." + named
                                + ".table-prefix.");
    }
}
