package io.cdioutbox.internal.telemetry;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.Row;

/** Counts what the relay tells, and passes it on. */
record MetricsListener(RelayListener next, GuardedSignal<Metrics> metrics) implements RelayListener {

    @Override
    public void dispatched(String queue, int count) {
        next.dispatched(queue, count);
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        metrics.use(meters -> meters.failed(handler, last));
        // The next listener knows the handler with its own recipient.
        next.failed(((InstrumentedInvoker) handler.invoker()).handler(), row, cause, last);
    }

    @Override
    public void deadLettering(DeadLettered letter, String context) {
        next.deadLettering(letter, context);
    }

    @Override
    public void polled(boolean idle) {
        metrics.use(meters -> meters.polled(idle));
        next.polled(idle);
    }

    @Override
    public void pollFailed() {
        metrics.use(Metrics::pollFailed);
        next.pollFailed();
    }

    @Override
    public void contended(String queue) {
        metrics.use(meters -> meters.contended(queue));
        next.contended(queue);
    }
}
