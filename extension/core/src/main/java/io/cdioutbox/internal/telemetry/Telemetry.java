package io.cdioutbox.internal.telemetry;

import io.cdioutbox.Statistics;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.history.Archival;
import io.cdioutbox.internal.platform.OptionalApi;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Time;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Wraps the engine's parts in spans and metrics. As it stands here, it is the absence of telemetry: it wraps nothing. */
public interface Telemetry {

    /**
     * The telemetry that the application's {@code OpenTelemetry} bean gives, if it has one.
     *
     * @param statistics is asked at each collection of metrics, and must be quick
     */
    static Telemetry of(
            BeanManager beans, List<Handler> handlers, Time time, Supplier<Optional<Statistics>> statistics) {
        Optional<OpenTelemetryBean> sdk =
                OptionalApi.OPEN_TELEMETRY.isPresent() ? OpenTelemetryBean.find(beans) : Optional.empty();
        return sdk.isEmpty() ? new Telemetry() {} : new Observation(sdk.get(), handlers, time, statistics);
    }

    /** The calling thread's trace, as it is stored. Never throws. */
    default String captureTrace() {
        return "";
    }

    default Handler observe(Handler handler) {
        return handler;
    }

    /** For a relay whose handlers are all observed. */
    default RelayListener observe(RelayListener listener) {
        return listener;
    }

    default EventWriter observe(EventWriter intake, Platform platform) {
        return intake;
    }

    default void observe(Archival archival) {}

    default void close() {}
}
