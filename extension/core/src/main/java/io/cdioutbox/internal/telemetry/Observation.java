package io.cdioutbox.internal.telemetry;

import io.cdioutbox.Statistics;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.history.Archival;
import io.cdioutbox.internal.history.ArchivalListener;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The telemetry of an application that has OpenTelemetry. Spans and metrics come and fail apart from each other. */
final class Observation implements Telemetry {
    private final GuardedSignal<Tracing> tracing;
    private final GuardedSignal<Metrics> metrics;

    Observation(OpenTelemetryBean sdk, List<Handler> handlers, Time time, Supplier<Optional<Statistics>> statistics) {
        tracing = new GuardedSignal<>("tracing", () -> Tracing.open(sdk, handlers));
        metrics = new GuardedSignal<>("metrics", () -> Metrics.open(sdk, handlers, time, statistics));
    }

    @Override
    public String captureTrace() {
        return tracing.ask(Tracing::capture).orElse("");
    }

    @Override
    public Handler observe(Handler handler) {
        return handler.with(new InstrumentedInvoker(handler, tracing, metrics));
    }

    @Override
    public RelayListener observe(RelayListener listener) {
        return new MetricsListener(listener, metrics);
    }

    @Override
    public EventWriter observe(EventWriter intake, Platform platform) {
        return new MeasuredEventWriter(intake, platform, metrics);
    }

    @Override
    public void observe(Archival archival) {
        archival.addListener(new ArchivalListener() {
            @Override
            public void archived(int rows, long bytes, Duration took) {
                metrics.use(meters -> meters.archived(rows, bytes, took));
            }

            @Override
            public void failed() {
                metrics.use(Metrics::archivalFailed);
            }
        });
    }

    @Override
    public void close() {
        metrics.close(Metrics::close);
    }
}
