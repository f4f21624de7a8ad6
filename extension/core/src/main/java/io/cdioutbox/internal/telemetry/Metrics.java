package io.cdioutbox.internal.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.health.HealthFeature;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.telemetry.StoreAttributes.OfHandler;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.MeterProvider;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns what happens into measurements. Any thread may call it. */
final class Metrics {
    final Instruments instruments;
    private final Gauges gauges;

    private Metrics(
            Meter meter,
            List<StoreAttributes> namedStores,
            HealthFeature health,
            Function<StoreId, StoreAttributes> attributes) {
        instruments = new Instruments(meter);
        namedStores.forEach(this::startAtZero);
        gauges = new Gauges(meter, health::recentStatistics, attributes);
    }

    /** {@code namedStores} include the default one. */
    static Optional<Metrics> open(
            OpenTelemetryBean sdk,
            List<StoreAttributes> namedStores,
            HealthFeature health,
            Function<StoreId, StoreAttributes> attributes) {
        MeterProvider provider = sdk.get().getMeterProvider();
        return provider.equals(MeterProvider.noop())
                ? Optional.empty()
                : Optional.of(new Metrics(provider.get(OpenTelemetryBean.SCOPE), namedStores, health, attributes));
    }

    /**
     * An alert on a counter's increase misses the first event, unless the series starts at zero. For each handler of
     * each tenant, that would be too many series.
     */
    private void startAtZero(StoreAttributes store) {
        instruments.failedPolls.add(0, store.full);
        instruments.archivalFailures.add(0, store.full);
        for (OfHandler handler : store.ofAllHandlers()) {
            instruments.failed.add(0, handler.full());
            instruments.deadLettered.add(0, handler.full());
        }
    }

    void stored(StoreAttributes store, NewRow row) {
        instruments.payloadSize.record(
                row.body().payload().getBytes(UTF_8).length,
                store.ofHandler(row.envelope().handler()).forHistograms());
    }

    void committed(StoreAttributes store, Map<String, Integer> rowsByHandler) {
        long total = 0;
        for (Map.Entry<String, Integer> rows : rowsByHandler.entrySet()) {
            instruments.fired.add(
                    rows.getValue(), store.ofHandler(rows.getKey()).full());
            total += rows.getValue();
        }
        instruments.transactionRows.record((double) total, store.forHistograms);
    }

    /** A call of a handler has ended, with a cause if it did not succeed. */
    void called(StoreAttributes store, Handler handler, List<Row> rows, long nanos, @Nullable Throwable cause) {
        Attributes attributes = store.ofHandler(handler.name()).forHistograms();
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
    }

    void delivered(StoreAttributes store, Handler handler, List<Row> rows, long now) {
        OfHandler ofHandler = store.ofHandler(handler.name());
        Attributes attributes = ofHandler.forHistograms();
        instruments.delivered.add(rows.size(), ofHandler.full());
        for (Row row : rows) {
            instruments.attempts.record(row.attempts() + 1, attributes);
            instruments.lag.record(Math.max(0, now - waitingSince(row)) / 1e3, attributes);
        }
    }

    /** A requested delay does not count as lag. The row keeps the delay's end only until its first backoff. */
    private static long waitingSince(Row row) {
        return Math.max(row.envelope().firedAt(), row.attempts() == 0 ? row.dueAt() : 0);
    }

    void failed(StoreAttributes store, Handler handler, boolean last) {
        Attributes attributes = store.ofHandler(handler.name()).full();
        instruments.failed.add(1, attributes);
        if (last) {
            instruments.deadLettered.add(1, attributes);
        }
    }

    void close() {
        gauges.close();
    }
}
