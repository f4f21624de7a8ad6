package io.cdioutbox.internal.publish;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.store.Envelope;

/**
 * Lets the test kit see what the tables no longer show afterwards. Only the kit has a bean of this type. Both methods
 * run in the caller's transaction, before any row is deleted. {@code name} is the hash of an event's type and name.
 */
public interface KitFeature extends Feature {
    /** Called for each handler's copy of an event that is fired with {@code replacing}. */
    void replacing(StoreId store, String name, Object event, Envelope copy);

    void cancelling(StoreId store, String name);
}
