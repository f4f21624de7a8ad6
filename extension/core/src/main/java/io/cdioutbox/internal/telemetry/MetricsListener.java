package io.cdioutbox.internal.telemetry;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.history.ArchivalListener;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.Row;
import java.time.Duration;

/** Counts what the relay and archival report of one store. */
record MetricsListener(StoreAttributes store, GuardedSignal<Metrics> metrics)
        implements RelayListener, ArchivalListener {
    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        metrics.use(meters -> meters.failed(store, handler, last));
    }

    @Override
    public void polled(boolean idle) {
        metrics.use(meters -> meters.instruments.idlePolls.add(idle ? 1 : 0, store.full));
    }

    @Override
    public void pollFailed() {
        metrics.use(meters -> meters.instruments.failedPolls.add(1, store.full));
    }

    @Override
    public void contended(String queue) {
        metrics.use(meters -> meters.instruments.contention.add(1, store.ofQueue(queue)));
    }

    @Override
    public void archived(int rows, long bytes, Duration took) {
        metrics.use(meters -> {
            meters.instruments.archivalBatchSize.record(rows, store.forHistograms);
            meters.instruments.archivalBytes.add(bytes, store.full);
            meters.instruments.archivalDuration.record(took.toNanos() / 1e9, store.forHistograms);
        });
    }

    @Override
    public void archivalFailed() {
        metrics.use(meters -> meters.instruments.archivalFailures.add(1, store.full));
    }
}
