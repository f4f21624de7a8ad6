package io.cdioutbox.testing;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.SharedCalls;
import io.cdioutbox.internal.publish.KitFeature;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Time;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Watches one test's outbox from within: its names, and the calls of its handlers. Any thread may call it. */
final class Recorder implements KitFeature {

    final NamedEvents names;

    private final Map<String, Instant> nextTurnByQueue = new ConcurrentHashMap<>();

    private Recorder(BeanManager beans) {
        names = new NamedEvents(
                (store, id) -> OutboxTables.of(beans.createInstance(), store).isWaiting(id));
    }

    /** When a queue's rate allows its next call, if it has a rate and has been called. */
    Optional<Instant> nextTurn(String queue) {
        return Optional.ofNullable(nextTurnByQueue.get(queue));
    }

    @Override
    public void replacing(StoreId store, String name, Object event, Envelope copy) {
        names.replacing(store, name, event, copy);
    }

    @Override
    public void cancelling(StoreId store, String name) {
        names.cancelling(store, name);
    }

    @Override
    public HandlerInvoker intercept(Handler handler, StoreId store, Time time) {
        return new HandlerInvoker() {
            @Override
            public void invoke(List<Row> rows, Consumer<Runnable> caller) {
                if (handler.pacing().hasRate()) {
                    // The outbox reads the clock in whole milliseconds.
                    long interval =
                            handler.pacing().interval().plusNanos(999_999).toMillis();
                    nextTurnByQueue.put(handler.queue(), Instant.ofEpochMilli(time.millis() + interval));
                }
                handler.invoker().invoke(rows, caller);
                rows.forEach(row -> names.delivered(row.envelope().deliveryId()));
            }

            /** A group has no named event, and no rate. */
            @Override
            public boolean share(Consumer<SharedCalls> group) {
                return handler.invoker().share(group);
            }

            @Override
            public void acknowledged(List<Row> rows) {
                handler.invoker().acknowledged(rows);
            }
        };
    }

    /** Adds a recorder to a container. */
    static class Registration implements Extension {
        void addBean(@Observes AfterBeanDiscovery discovery, BeanManager beans) {
            discovery
                    .addBean()
                    .beanClass(Recorder.class)
                    .types(Recorder.class, KitFeature.class, Object.class)
                    .scope(Singleton.class)
                    .createWith(context -> new Recorder(beans));
        }
    }
}
