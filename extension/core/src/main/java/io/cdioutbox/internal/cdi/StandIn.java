package io.cdioutbox.internal.cdi;

import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.observer.ReplacementObserver;
import java.util.function.Supplier;

/** Observes in a handler's place, and stores the event. */
final class StandIn<T> extends ReplacementObserver<T> {
    /** Well before plain observers, which may throw or change the event. Weld sorts {@code MIN_VALUE} last. */
    private static final int PRIORITY = -1_000_000;

    /** Handlers keep the order of their own priorities among themselves. */
    private static final int SPREAD = 100_000;

    StandIn(DurableObserver handler, Supplier<Engine> engine) {
        super(
                handler.original(),
                handler.eventType(),
                PRIORITY + handler.declaration().priorityWithin(SPREAD),
                context -> engine.get().publisher().observe(handler, context));
    }
}
