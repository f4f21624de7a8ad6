package io.cdioutbox.internal.runtime;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.Row;
import java.util.List;

/** Passes what a relay reports to each listener, in the order in which they were added. */
record RelayListeners(List<RelayListener> all) implements RelayListener {
    @Override
    public void dispatched(String queue, int count) {
        all.forEach(listener -> listener.dispatched(queue, count));
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        all.forEach(listener -> listener.failed(handler, row, cause, last));
    }

    @Override
    public void deadLettering(DeadLettered letter, String context) {
        all.forEach(listener -> listener.deadLettering(letter, context));
    }

    @Override
    public void polled(boolean idle) {
        all.forEach(listener -> listener.polled(idle));
    }

    @Override
    public void pollFailed() {
        all.forEach(RelayListener::pollFailed);
    }

    @Override
    public void contended(String queue) {
        all.forEach(listener -> listener.contended(queue));
    }
}
