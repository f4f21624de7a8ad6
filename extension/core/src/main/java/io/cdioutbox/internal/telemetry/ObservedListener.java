package io.cdioutbox.internal.telemetry;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.internal.relay.Handler;
import io.cdioutbox.internal.relay.Listener;
import io.cdioutbox.internal.relay.Row;

/** Counts what the relay tells, and passes it on. */
record ObservedListener(Listener next, Signal<Metrics> metrics) implements Listener {

    @Override
    public void dispatched(String queue, int count) {
        next.dispatched(queue, count);
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        metrics.use(meters -> meters.failed(handler, last));
        // The next listener knows the handler with its own recipient.
        next.failed(((ObservedRecipient) handler.recipient()).handler(), row, cause, last);
    }

    @Override
    public void burying(DeadLettered letter, String context) {
        next.burying(letter, context);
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
