package io.cdioutbox.internal.aggregate;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.transaction.StoreScope;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the store for the events of a persistence unit's entities. Any thread may call it. */
final class UnitStores {
    /**
     * Where an entity's events belong.
     *
     * @param store empty if there is no choice, or if the data source is no store's
     * @param unknown why there is no telling. That must fail only a transaction that has events to fire.
     */
    record Origin(
            Optional<StoreId> store,
            Optional<StoreId> tenant,
            @Nullable RuntimeException unknown) {
        static final Origin NONE = new Origin(Optional.empty(), Optional.empty(), null);

        void requireKnown() {
            if (unknown != null) {
                throw unknown;
            }
        }
    }

    private final Platform platform;
    private final StoreScope scope;
    private final ContextPropagation contexts;
    private final boolean hasTenants;
    private final Map<ProviderSession.Unit, Optional<StoreId>> byUnit = new ConcurrentHashMap<>();

    UnitStores(Platform platform, StoreScope scope, ContextPropagation contexts, boolean hasTenants) {
        this.platform = platform;
        this.scope = scope;
        this.contexts = contexts;
        this.hasTenants = hasTenants;
    }

    /** Whether the store of one session may change during a transaction. */
    boolean hasTenants() {
        return hasTenants;
    }

    /** The store that a session writes to now, and the tenant for which it does. */
    Origin current(ProviderSession session) {
        if (!scope.hasSeveralStores()) {
            return Origin.NONE;
        }
        Optional<StoreId> ofUnit = session.unit().flatMap(unit -> byUnit.computeIfAbsent(unit, this::find));
        if (!hasTenants || ofUnit.filter(store -> !store.isDefault()).isPresent()) {
            return new Origin(ofUnit, scope.currentTenantIfKnown(), null);
        }
        StoreId current;
        try {
            current = scope.current();
        } catch (IllegalStateException unknown) {
            return new Origin(Optional.empty(), Optional.empty(), unknown);
        }
        if (current.tenant()) {
            return new Origin(Optional.of(current), Optional.of(current), null);
        }
        // A handler in another store may have a tenant, and entering that again must not redirect its events.
        Optional<StoreId> tenant = scope.currentTenantIfKnown();
        return new Origin(ofUnit.or(() -> tenant.map(unused -> current)), tenant, null);
    }

    /** Runs work as an origin's tenant, firing into its store. With no store, events go where any other would. */
    void runIn(Origin origin, Runnable work) {
        // A tenant's store needs only its tenant to be current. So an observer can still switch to another.
        Runnable inStore = origin.store()
                .filter(store -> !store.tenant())
                .<Runnable>map(store -> () -> scope.fireInto(store, work))
                .orElse(work);
        origin.tenant().ifPresentOrElse(tenant -> contexts.asTenant(tenant, inStore), inStore);
    }

    private Optional<StoreId> find(ProviderSession.Unit unit) {
        return platform.storeOfUnit(unit.name(), unit.loader()).map(StoreId::named);
    }
}
