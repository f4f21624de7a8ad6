package io.cdioutbox.internal.health;

import io.cdioutbox.Health;
import io.cdioutbox.Health.Subject;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.health.CachedQuery.Reading;
import io.cdioutbox.internal.history.Archival;
import io.cdioutbox.internal.relay.NodeStatus;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.RowStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/** Gathers the health report within half a second, whatever the database does. Any thread may call it. */
public final class HealthReporter {
    /** Half of the time that Kubernetes gives a probe by default. */
    private static final Duration WAIT = Duration.ofMillis(500);

    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(10);

    /** Some hundred times what it costs to count a row. */
    private static final Duration INTERVAL_PER_ROW = Duration.ofNanos(100_000);

    private final StoreRuntime store;
    private final Duration timeout;
    private final CachedQuery<RowStore.Summary> database;
    private final CachedQuery<Statistics> figures;
    private final CachedQuery<Health.Finding> archival;
    private volatile boolean handlersWereRunning;

    HealthReporter(StoreRuntime store, Archival archived, Executor executor, Duration timeout) {
        this.store = store;
        this.timeout = timeout;
        database = new CachedQuery<>(executor, this::summary, unused -> SHORTEST_INTERVAL);
        figures = new CachedQuery<>(executor, store::statistics, HealthReporter::refreshInterval);
        archival = new CachedQuery<>(
                executor,
                () -> Findings.archival(
                        archived.status(), Instant.ofEpochMilli(store.time().millis())),
                unused -> SHORTEST_INTERVAL);
    }

    public boolean isOf(StoreRuntime other) {
        return store == other;
    }

    public Health health() {
        long deadline = deadline();
        Reading<RowStore.Summary> reached = database.read(deadline);
        Reading<Statistics> counted = figures.read(deadline);
        Reading<Health.Finding> archived = archival.read(deadline);
        NodeStatus now = store.relay().status();
        return new Health(List.of(
                Findings.worker(now),
                Findings.database(reached, timeout, handlersWereRunning || now.running() > 0),
                Findings.stuckHandlers(now),
                Findings.count(Subject.BLOCKED_LANES, counted, Statistics.Queue::blockedLanes),
                Findings.count(Subject.ORPHANS, counted, Statistics.Queue::orphaned),
                Findings.count(Subject.DEAD_LETTERS, counted, Statistics.Queue::dead),
                archived.value().orElseGet(() -> Findings.unknown(Subject.ARCHIVAL)),
                Findings.progress(now, reached.value(), store.time().millis())));
    }

    /** The cached statistics of the report. Empty if the latest count failed, or the first has not ended. */
    public Optional<Statistics> recentStatistics() {
        return figures.read(deadline()).value();
    }

    private RowStore.Summary summary() {
        handlersWereRunning = store.relay().status().running() > 0;
        return store.database().store().summary();
    }

    /**
     * Counting reads every row, and every node counts. Caching longer as either number grows keeps the load constant.
     */
    static Duration refreshInterval(Statistics statistics) {
        long rows = statistics.waiting() + statistics.dead();
        Duration interval = SHORTEST_INTERVAL.plus(INTERVAL_PER_ROW.multipliedBy(
                rows * Math.max(1, statistics.nodes().size())));
        return interval.compareTo(LONGEST_INTERVAL) < 0 ? interval : LONGEST_INTERVAL;
    }

    private static long deadline() {
        return System.nanoTime() + WAIT.toNanos();
    }
}
