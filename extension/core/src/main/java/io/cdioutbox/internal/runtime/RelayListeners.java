package io.cdioutbox.internal.runtime;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.transaction.StoreScope;
import java.util.List;
import java.util.Set;

/** Passes what the relay reports of a store to each listener, in the order in which they were added. */
record RelayListeners(StoreId store, StoreScope scope, Set<String> crossingQueues, List<RelayListener> all)
        implements RelayListener {
    /** An event that has crossed to another store is reported there, once its handler has run. */
    @Override
    public void dispatched(String queue, int count) {
        if (!crossingQueues.contains(queue)) {
            scope.runFor(store, () -> all.forEach(listener -> listener.dispatched(queue, count)));
        }
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        scope.runFor(store, () -> all.forEach(listener -> listener.failed(handler, row, cause, last)));
    }

    @Override
    public void inContextOf(Row row, Runnable work) {
        Runnable nested = work;
        for (RelayListener listener : all) {
            Runnable inner = nested;
            nested = () -> listener.inContextOf(row, inner);
        }
        scope.runFor(store, nested);
    }

    @Override
    public void deadLettering(DeadLettered letter, String context) {
        Runnable report = () -> all.forEach(listener -> listener.deadLettering(letter, context));
        scope.runFor(store, () -> scope.fireInto(store, report));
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
