package io.cdioutbox.internal.aggregate;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.transaction.StoreScope;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the store for the events of a persistence unit's entities. Any thread may call it. */
final class UnitStores {
    private final Platform platform;
    private final StoreScope scope;
    private final boolean hasTenants;
    private final Map<ProviderSession.Unit, Optional<StoreId>> byUnit = new ConcurrentHashMap<>();

    UnitStores(Platform platform, StoreScope scope, boolean hasTenants) {
        this.platform = platform;
        this.scope = scope;
        this.hasTenants = hasTenants;
    }

    /** Whether the store of one session may change during a transaction. */
    boolean hasTenants() {
        return hasTenants;
    }

    /** The store that a session writes to now. It is empty if there is no choice, or if the data source is no store's. */
    Optional<StoreId> current(ProviderSession session) {
        if (!scope.hasSeveralStores()) {
            return Optional.empty();
        }
        Optional<StoreId> ofUnit = session.unit().flatMap(unit -> byUnit.computeIfAbsent(unit, this::find));
        if (!hasTenants || ofUnit.filter(store -> !store.isDefault()).isPresent()) {
            return ofUnit;
        }
        StoreId current = scope.current();
        return current.tenant() ? Optional.of(current) : ofUnit;
    }

    /** Runs work that fires into a store. With none, its events go where any other event would. */
    void fireInto(Optional<StoreId> store, Runnable work) {
        store.ifPresentOrElse(known -> scope.fireInto(known, work), work);
    }

    private Optional<StoreId> find(ProviderSession.Unit unit) {
        return platform.storeOfUnit(unit.name(), unit.loader()).map(StoreId::named);
    }
}
