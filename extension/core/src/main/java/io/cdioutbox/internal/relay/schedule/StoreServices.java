package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.QueueMigrations;
import io.cdioutbox.internal.relay.delivery.DeliveryExecutor;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.delivery.UncountedCalls;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Time;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ObjIntConsumer;

/**
 * What the relay has for one store, apart from the state under its lock. Any thread may use these.
 *
 * @param worker false if this node delivers only during a dispatch
 * @param handlers as they run in this store
 * @param time the store's own clock
 * @param deliveryReports is called, outside the lock, with a queue and the number of events newly delivered
 */
public record StoreServices(
        StoreId id,
        boolean worker,
        HandlerRegistry handlers,
        RowStore store,
        Time time,
        Outage outage,
        QueueMigrations migrations,
        UncountedCalls uncounted,
        DeliveryExecutor delivery,
        ObjIntConsumer<String> deliveryReports) {

    /** The given queues, and those that still hold rows for their handlers. */
    public Set<String> withFormerQueues(Collection<String> queues) {
        var all = new HashSet<>(queues);
        all.addAll(migrations.formerQueuesOf(queues));
        return all;
    }
}
