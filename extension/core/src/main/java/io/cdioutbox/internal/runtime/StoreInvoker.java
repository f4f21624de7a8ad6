package io.cdioutbox.internal.runtime;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.SharedCalls;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.transaction.StoreScope;
import java.util.List;
import java.util.function.Consumer;

/** Calls a handler for one of several stores. */
record StoreInvoker(StoreScope scope, StoreId store, HandlerInvoker invoker) implements HandlerInvoker {
    @Override
    public void invoke(List<Row> rows, Consumer<Runnable> caller) {
        scope.runFor(store, () -> invoker.invoke(rows, caller));
    }

    @Override
    public boolean share(Consumer<SharedCalls> group) {
        return invoker.share(calls -> scope.runFor(store, () -> group.accept(calls)));
    }
}
