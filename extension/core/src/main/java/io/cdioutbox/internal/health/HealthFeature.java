package io.cdioutbox.internal.health;

import io.cdioutbox.internal.history.HistoryFeature;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.runtime.StoreRuntime;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Gives each store a {@link HealthReporter}. */
public final class HealthFeature implements Feature {
    private final Function<StoreRuntime, HealthReporter> factory;
    private final Map<StoreRuntime, HealthReporter> reporters = new ConcurrentHashMap<>();

    /** A database that has not answered for {@code timeout} counts as unreachable. */
    public HealthFeature(HistoryFeature history, Executor executor, Duration timeout) {
        factory = store -> new HealthReporter(store, history.of(store), executor, timeout);
    }

    @Override
    public void stop(StoreRuntime store) {
        reporters.remove(store);
    }

    public HealthReporter of(StoreRuntime store) {
        return reporters.computeIfAbsent(store, factory);
    }
}
