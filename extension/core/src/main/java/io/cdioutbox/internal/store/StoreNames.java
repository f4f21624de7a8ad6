package io.cdioutbox.internal.store;

import io.cdioutbox.StoreId;

/** How messages name a store. An application with one store never sees a name. */
public final class StoreNames {
    private StoreNames() {}

    /** Text to append to a noun, such as {@code " (store billing)"}. It is empty for the default store. */
    public static String suffix(StoreId store) {
        return store.isDefault() ? "" : " (" + store + ')';
    }
}
