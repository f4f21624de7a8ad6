package io.cdioutbox.internal.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.health.HealthReporter;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Time;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.MeterProvider;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns what happens into measurements. Any thread may call it. */
final class Metrics {
    final Instruments instruments;
    private final Map<String, Attributes> byHandler;
    private final Gauges gauges;

    private Metrics(Meter meter, List<Handler> handlers, List<HealthReporter> reporters) {
        instruments = new Instruments(meter);
        byHandler = handlers.stream().collect(toMap(Handler::name, AttributeKeys::of));
        // An alert on a counter's increase misses the first event, unless the series starts at zero.
        instruments.failedPolls.add(0);
        instruments.archivalFailures.add(0);
        for (Attributes attributes : byHandler.values()) {
            instruments.failed.add(0, attributes);
            instruments.deadLettered.add(0, attributes);
        }
        gauges = new Gauges(meter, reporters);
    }

    static Optional<Metrics> open(OpenTelemetryBean sdk, List<Handler> handlers, List<HealthReporter> reporters) {
        MeterProvider provider = sdk.get().getMeterProvider();
        return provider.equals(MeterProvider.noop())
                ? Optional.empty()
                : Optional.of(new Metrics(provider.get(OpenTelemetryBean.SCOPE), handlers, reporters));
    }

    void stored(NewRow row) {
        instruments.payloadSize.record(
                row.body().payload().getBytes(UTF_8).length, of(row.envelope().handler()));
    }

    void committed(Map<String, Integer> rowsByHandler) {
        long total = 0;
        for (Map.Entry<String, Integer> rows : rowsByHandler.entrySet()) {
            instruments.fired.add(rows.getValue(), of(rows.getKey()));
            total += rows.getValue();
        }
        instruments.transactionRows.record((double) total);
    }

    /** A call of a handler has ended, with a cause if it did not succeed. */
    void called(Handler handler, List<Row> rows, long nanos, Time time, @Nullable Throwable cause) {
        Attributes attributes = of(handler.name());
        if (handler.takesBatches()) {
            instruments.batchSize.record(rows.size(), attributes);
        }
        if (cause != null) {
            String type = cause.getClass().getName();
            instruments.duration.record(
                    nanos / 1e9,
                    attributes.toBuilder().put(AttributeKeys.ERROR_TYPE, type).build());
            return;
        }
        instruments.duration.record(nanos / 1e9, attributes);
        instruments.delivered.add(rows.size(), attributes);
        long now = time.millis();
        for (Row row : rows) {
            instruments.attempts.record(row.attempts() + 1, attributes);
            instruments.lag.record(Math.max(0, now - waitingSince(row)) / 1e3, attributes);
        }
    }

    /** A requested delay does not count as lag. The row keeps the delay's end only until its first backoff. */
    private static long waitingSince(Row row) {
        return Math.max(row.envelope().firedAt(), row.attempts() == 0 ? row.dueAt() : 0);
    }

    void failed(Handler handler, boolean last) {
        instruments.failed.add(1, of(handler.name()));
        if (last) {
            instruments.deadLettered.add(1, of(handler.name()));
        }
    }

    void close() {
        gauges.close();
    }

    private Attributes of(String handler) {
        return requireNonNull(byHandler.get(handler));
    }
}
