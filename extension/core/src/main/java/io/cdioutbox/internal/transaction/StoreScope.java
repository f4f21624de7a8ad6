package io.cdioutbox.internal.transaction;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Knows which store the calling thread's transaction writes to, where no {@link Store} qualifier says so. In an
 * application with one store it does nothing. Any thread may call it.
 */
public final class StoreScope {
    private static final ContextPropagator.Restored NOTHING = () -> {};

    /** With a {@code transaction}, everything that it fires goes to the store, and other transactions use {@code outer}. */
    private record Entry(
            StoreId store,
            Optional<Object> transaction,
            @Nullable Entry outer) {}

    @SuppressWarnings("ThreadLocalUsage") // It is empty outside the outbox's own calls.
    private final ThreadLocal<@Nullable Entry> entered = new ThreadLocal<>();

    private final JtaTransactions transactions;
    private final Optional<Tenants> tenants;
    private final boolean hasSeveralStores;

    public StoreScope(JtaTransactions transactions, Optional<Tenants> tenants, boolean hasNamedStores) {
        this.transactions = transactions;
        this.tenants = tenants;
        hasSeveralStores = hasNamedStores || tenants.isPresent();
    }

    public boolean hasTenants() {
        return tenants.isPresent();
    }

    public boolean hasSeveralStores() {
        return hasSeveralStores;
    }

    /**
     * The store for an event that is fired now. The current tenant comes first, since a handler may switch to a tenant,
     * or leave its own, in a transaction of its own. But the own transaction of a handler in the default store or a named
     * one writes there, even if a propagator has restored the tenant that fired its event.
     */
    public StoreId current() {
        if (!hasSeveralStores) {
            return StoreId.DEFAULT;
        }
        Entry entry = entered.get();
        while (entry != null
                && entry.transaction().isPresent()
                && !entry.transaction().equals(transactions.key())) {
            entry = entry.outer();
        }
        if (entry == null) {
            return currentTenant().orElse(StoreId.DEFAULT);
        }
        StoreId store = entry.store();
        if (entry.transaction().isPresent() || (!store.tenant() && transactions.isHandlersOwn())) {
            return store;
        }
        return currentTenant()
                .orElseGet(() -> !store.tenant() || transactions.isHandlersOwn() ? store : StoreId.DEFAULT);
    }

    public Optional<StoreId> currentTenant() {
        try {
            return tenants.map(Tenants::current).map(StoreId::ofTenant);
        } catch (RuntimeException e) {
            throw new IllegalStateException(
                    "Tenants.current() failed, so the outbox cannot tell which store to use. If it needs a request"
                            + " context, put @ActivateRequestContext on the caller, or have it return null without one.",
                    e);
        }
    }

    /** As {@link #currentTenant}, for work that can do without a tenant. */
    public Optional<StoreId> currentTenantIfKnown() {
        try {
            return currentTenant();
        } catch (IllegalStateException hasNoContext) {
            return Optional.empty();
        }
    }

    /** The store for which the calling thread is running a handler or an observer, or else the default one. */
    public StoreId entered() {
        Entry entry = hasSeveralStores ? entered.get() : null;
        return entry == null ? StoreId.DEFAULT : entry.store();
    }

    /** Runs a handler, or an observer of the outbox's own events, for a store. */
    public void runFor(StoreId store, Runnable work) {
        if (hasSeveralStores) {
            run(new Entry(store, Optional.empty(), entered.get()), work);
        } else {
            work.run();
        }
    }

    /** Runs work during which all that the current transaction fires goes to a store. */
    public void fireInto(StoreId store, Runnable work) {
        if (hasSeveralStores) {
            run(new Entry(store, transactions.key(), entered.get()), work);
        } else {
            work.run();
        }
    }

    /** Makes the tenant of {@link #entered} current, if that is a tenant's store. A request context must be active. */
    public ContextPropagator.Restored enterTenant() {
        StoreId store = entered();
        return store.tenant() ? tenants.orElseThrow().enter(store.name()) : NOTHING;
    }

    /** As {@link #enterTenant}, but it does nothing if that tenant is current already. */
    public ContextPropagator.Restored ensureTenant() {
        StoreId store = entered();
        return store.tenant() && !currentTenantIfKnown().equals(Optional.of(store)) ? enterTenant() : NOTHING;
    }

    private void run(Entry entry, Runnable work) {
        Entry outer = entry.outer();
        entered.set(entry);
        try {
            work.run();
        } finally {
            if (outer == null) {
                entered.remove();
            } else {
                entered.set(outer);
            }
        }
    }
}
