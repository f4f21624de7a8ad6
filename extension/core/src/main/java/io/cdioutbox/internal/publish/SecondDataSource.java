package io.cdioutbox.internal.publish;

import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.transaction.StoreScope;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.function.Supplier;

/** Explains why a transaction that already uses one data source cannot store an event through another. */
final class SecondDataSource {
    private SecondDataSource() {}

    /** Runs {@code joining}, which enlists the store's connection in the calling thread's transaction. */
    static PendingRows explaining(
            StoreRuntime store,
            StoreScope scope,
            TransactionSynchronizationRegistry registry,
            Supplier<PendingRows> joining) {
        Object first = registry.getResource(SecondDataSource.class);
        try {
            PendingRows joined = joining.get();
            if (first == null) {
                registry.putResource(SecondDataSource.class, store);
            }
            return joined;
        } catch (StoreException e) {
            String other = first instanceof StoreRuntime used ? describe(used) : "another data source";
            throw new IllegalStateException(
                    "An event cannot be stored through " + describe(store) + ". Unless that database is down, the"
                            + " transaction already uses " + other
                            + ", and the two are not both XA. Fire into the store"
                            + " that the transaction writes to, with @Store. To write to the other database, give a handler"
                            + " @Durable(store = ...).",
                    e);
        }
    }

    private static String describe(StoreRuntime store) {
        return store.dataSourceName() + " (" + store.id() + ')';
    }
}
