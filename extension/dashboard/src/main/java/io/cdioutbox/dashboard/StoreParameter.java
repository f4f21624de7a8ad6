package io.cdioutbox.dashboard;

import io.cdioutbox.StoreId;
import java.util.Map;
import java.util.Optional;

/** How the API names a store, in a request, a response and an {@link OperatorAction}. */
final class StoreParameter {
    static final String STORE = "store";
    static final String TENANT = "tenant";

    private StoreParameter() {}

    static Map<String, String> of(StoreId store) {
        return Map.of(store.tenant() ? TENANT : STORE, store.name());
    }

    /** An application with one store never sees a name. */
    static Map<String, String> unlessDefault(StoreId store) {
        return store.isDefault() ? Map.of() : of(store);
    }

    static Optional<StoreId> find(Map<String, String> parameters) {
        return Optional.ofNullable(parameters.get(TENANT))
                .map(StoreId::ofTenant)
                .or(() -> Optional.ofNullable(parameters.get(STORE)).map(StoreId::named));
    }
}
