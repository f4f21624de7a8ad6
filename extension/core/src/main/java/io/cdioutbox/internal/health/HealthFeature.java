package io.cdioutbox.internal.health;

import io.cdioutbox.Health;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.history.HistoryFeature;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.runtime.Stores;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reports on one store or on all, within half a second. Any thread may call it. */
public final class HealthFeature implements Feature, PublicHealth {
    /** Half of the time that Kubernetes gives a probe by default. */
    private static final Duration WAIT = Duration.ofMillis(500);

    /** Leaves time to put the reports of hundreds of stores together. */
    private static final Duration WAIT_FOR_SEVERAL = Duration.ofMillis(400);

    private final HistoryFeature history;
    private final Executor workers;
    private final TenantQueries tenantQueries;
    private final Duration timeout;
    private final Map<StoreRuntime, HealthReporter> reporters = new ConcurrentHashMap<>();
    private volatile Optional<Stores> stores = Optional.empty();

    /** A database that has not answered for {@code timeout} counts as unreachable. */
    public HealthFeature(HistoryFeature history, Executor workers, Duration timeout) {
        this.history = history;
        this.workers = workers;
        this.timeout = timeout;
        tenantQueries = new TenantQueries(workers);
    }

    /** Call it once, before the first report. The stores are created after their features. */
    public void cover(Stores all) {
        stores = Optional.of(all);
    }

    @Override
    public void start(StoreRuntime store) {
        var reporter =
                new HealthReporter(store, history.of(store), store.id().tenant() ? tenantQueries : workers, timeout);
        store.addListener(reporter);
        reporters.put(store, reporter);
    }

    @Override
    public void stop(StoreRuntime store) {
        reporters.remove(store);
    }

    public Health of(StoreRuntime store) {
        HealthReporter reporter = reporters.get(store);
        if (reporter == null) {
            throw new IllegalArgumentException("The " + store.id() + " has been removed.");
        }
        long deadline = System.nanoTime() + WAIT.toNanos();
        reporter.refresh();
        tenantQueries.startWaiting();
        return reporter.report(deadline);
    }

    public Health ofAll() {
        return ofAll(true);
    }

    @Override
    public Health ofAllWithoutTenantNames() {
        return ofAll(false);
    }

    /** The cached statistics of the reports, without those of a store that could not be counted. */
    public List<Statistics> recentStatistics() {
        return gather(current(), HealthReporter::refreshStatistics, HealthReporter::statistics).values().stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Call it after an operator has changed rows, so that an idle tenant is counted again. */
    public void rowsChanged(StoreRuntime store) {
        Optional.ofNullable(reporters.get(store)).ifPresent(HealthReporter::rowsChanged);
    }

    private Health ofAll(boolean namesTenants) {
        return new CombinedReport(
                        gather(current(), HealthReporter::refresh, HealthReporter::report),
                        stores.flatMap(Stores::problemOfTenants),
                        namesTenants)
                .health();
    }

    /** A removed tenant keeps its reporter for as long as something hangs in its database, but is left out at once. */
    private List<HealthReporter> current() {
        return stores.map(Stores::all).orElse(List.of()).stream()
                .flatMap(store -> Stream.ofNullable(reporters.get(store)))
                .toList();
    }

    /** All queries start before any is awaited, so that one which hangs does not use up the others' time. */
    private <T> Map<StoreId, T> gather(
            List<HealthReporter> from, Consumer<HealthReporter> start, BiFunction<HealthReporter, Long, T> await) {
        long deadline = System.nanoTime() + (from.size() == 1 ? WAIT : WAIT_FOR_SEVERAL).toNanos();
        from.forEach(start);
        tenantQueries.startWaiting();
        var results = new LinkedHashMap<StoreId, T>();
        from.forEach(reporter -> results.put(reporter.store(), await.apply(reporter, deadline)));
        return results;
    }
}
