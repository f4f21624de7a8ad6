package io.cdioutbox.testing;

import io.cdioutbox.Batch;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes each event's first acknowledgement fail, as a crash would. Just before the handler runs, it gives the row a new
 * revision. The running attempt then deletes nothing and rolls back, which does not count as a failure.
 */
class LostAcknowledgements implements Extension {

    /** The ids of the deliveries whose acknowledgement was lost, or null outside {@link #during}. */
    private volatile @Nullable Set<String> lost;

    /** Returns how many acknowledgements were lost. */
    int during(Runnable delivering) {
        Set<String> ids = ConcurrentHashMap.newKeySet();
        lost = ids;
        try {
            delivering.run();
            return ids.size();
        } finally {
            lost = null;
        }
    }

    /** Runs before the outbox takes the observer over, so that the outbox calls the wrapper. */
    <T> void wrap(@Observes @Priority(-1) ProcessObserverMethod<T, ?> discovered, BeanManager beans) {
        var method = discovered.getAnnotatedMethod();
        if (method == null || !method.isAnnotationPresent(Durable.class)) {
            return;
        }
        var handler = discovered.getObserverMethod();
        // Not configureObserverMethod, which forgets the declaring bean.
        @SuppressWarnings("unchecked")
        ObserverMethod<T> wrapper = Proxies.of(ObserverMethod.class, (self, called, arguments) -> {
            if (called.getName().equals("notify")) {
                loseOnce(arguments[0], beans);
            }
            return called.invoke(handler, arguments);
        });
        discovered.setObserverMethod(wrapper);
    }

    private void loseOnce(Object event, BeanManager beanManager) {
        var ids = lost;
        if (ids == null) {
            return;
        }
        var beans = beanManager.createInstance();
        var deliveries = event instanceof Batch<?> batch
                ? batch.deliveries()
                : List.of(beans.select(Delivery.class).get());
        for (var delivery : deliveries) {
            if (ids.add(delivery.id())) {
                revise(beans, delivery);
            }
        }
    }

    private static void revise(Instance<Object> beans, Delivery delivery) {
        Narayana.INSTANCE.outsideTransaction(() -> {
            OutboxTables.of(beans, delivery.store()).revise(delivery.id());
            return true;
        });
    }
}
