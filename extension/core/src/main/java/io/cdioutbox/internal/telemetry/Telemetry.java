package io.cdioutbox.internal.telemetry;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.health.HealthFeature;
import io.cdioutbox.internal.history.HistoryFeature;
import io.cdioutbox.internal.platform.OptionalApi;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Time;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** Spans and metrics, for an application that has an {@code OpenTelemetry} bean. Either can fail without the other. */
public final class Telemetry implements Feature {
    private final Platform platform;
    private final boolean hasSeveralStores;
    private final Map<String, Handler> handlers;
    private final HistoryFeature history;
    private final List<StoreAttributes> namedStores = new CopyOnWriteArrayList<>();
    private final GuardedSignal<Tracing> tracing;
    private final GuardedSignal<Metrics> metrics;

    private Telemetry(
            OpenTelemetryBean bean,
            Platform platform,
            List<Handler> handlers,
            boolean hasSeveralStores,
            HealthFeature health,
            HistoryFeature history) {
        this.platform = platform;
        this.hasSeveralStores = hasSeveralStores;
        this.handlers = handlers.stream().collect(Collectors.toMap(Handler::name, handler -> handler));
        this.history = history;
        tracing = new GuardedSignal<>("tracing", () -> Tracing.open(bean, handlers));
        metrics = new GuardedSignal<>("metrics", () -> Metrics.open(bean, namedStores, health, this::attributesOf));
    }

    /** Empty if the server lacks the API, or the application has no such bean. */
    public static Optional<Telemetry> find(
            BeanManager beans,
            Platform platform,
            List<Handler> handlers,
            boolean hasSeveralStores,
            HealthFeature health,
            HistoryFeature history) {
        return OptionalApi.OPEN_TELEMETRY.isPresent()
                ? OpenTelemetryBean.find(beans)
                        .map(bean -> new Telemetry(bean, platform, handlers, hasSeveralStores, health, history))
                : Optional.empty();
    }

    /** The calling thread's trace, as it is stored. Never throws. */
    public String captureTrace() {
        return tracing.ask(Tracing::capture).orElse("");
    }

    @Override
    public HandlerInvoker intercept(Handler handler, StoreId store, Time time) {
        return new InstrumentedInvoker(attributesOf(store), handler, time, tracing, metrics);
    }

    @Override
    public EventWriter intercept(EventWriter writer, StoreId store) {
        return new MeasuredEventWriter(writer, attributesOf(store), platform, metrics);
    }

    @Override
    public void start(StoreRuntime store) {
        StoreAttributes attributes = attributesOf(store.id());
        var listener = new MetricsListener(attributes, metrics);
        store.addListener(listener);
        history.of(store).addListener(listener);
        if (!store.id().tenant()) {
            namedStores.add(attributes);
        }
    }

    @Override
    public void stop() {
        metrics.close(Metrics::close);
    }

    private StoreAttributes attributesOf(StoreId store) {
        return new StoreAttributes(store, hasSeveralStores, handlers);
    }
}
