package io.cdioutbox.internal.relay.cluster;

import io.cdioutbox.StoreId;
import java.util.Optional;

/**
 * How leases and wake-up messages name the queues of each store. This is part of the stored format. The default store's
 * queues go by their plain names. The other keys begin with a control character, which no queue's name contains, so a
 * node that does not know a store ignores its keys.
 */
public final class QueueKeys {
    private static final char SEPARATOR = '\u001f';

    /** A queue of one store. */
    public record StoreQueue(StoreId store, String queue) {}

    private QueueKeys() {}

    /** All tenants share a queue's shards, so that a lease does not grow with their number. */
    public static String inLease(StoreId store, String queue) {
        return inMessage(store.tenant() ? StoreId.ofTenant("") : store, queue);
    }

    /** The owner of this key's shard 0 runs the store's exclusive tasks. Only a node that has the store serves it. */
    public static String ofExclusiveTasks(StoreId store) {
        return inLease(store, NodeAdvertisement.EXCLUSIVE_TASKS);
    }

    /** The queue that a key of a lease stands for in this store, if any. */
    public static Optional<String> queueOf(String leaseKey, StoreId store) {
        StoreQueue named = parse(leaseKey);
        boolean matches =
                store.tenant() ? named.store().tenant() : named.store().equals(store);
        return matches ? Optional.of(named.queue()) : Optional.empty();
    }

    static String inMessage(StoreId store, String queue) {
        return store.isDefault() ? queue : SEPARATOR + (store.tenant() ? "t" : "s") + store.name() + SEPARATOR + queue;
    }

    static StoreQueue parse(String key) {
        // A tenant's name may contain any character.
        int end = key.lastIndexOf(SEPARATOR);
        return end < 2 || key.charAt(0) != SEPARATOR
                ? new StoreQueue(StoreId.DEFAULT, key)
                : new StoreQueue(new StoreId(key.substring(2, end), key.charAt(1) == 't'), key.substring(end + 1));
    }
}
