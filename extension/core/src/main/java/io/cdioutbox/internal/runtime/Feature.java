package io.cdioutbox.internal.runtime;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Time;
import java.util.List;

/**
 * An optional part of the outbox, such as history or telemetry. The runtime knows features only through this interface.
 * Every method does nothing by default.
 */
public interface Feature {
    /** Returns what must fail the deployment, each with its place and its remedy. Called first, and once. */
    default List<String> validate() {
        return List.of();
    }

    /** Wraps the calls of a handler in a store. {@code time} is that store's clock. */
    default HandlerInvoker intercept(Handler handler, StoreId store, Time time) {
        return handler.invoker();
    }

    /** Wraps the statements with which a transaction stores its events. */
    default EventWriter intercept(EventWriter writer, StoreId store) {
        return writer;
    }

    /** Called for each store before it delivers anything. Its database may not be reachable yet, so do no I/O here. */
    default void start(StoreRuntime store) {}

    /** Called when a tenant has been removed, and nothing of its store runs any more. */
    default void stop(StoreRuntime store) {}

    /** Called once, after the last handler has been stopped. */
    default void stop() {}
}
