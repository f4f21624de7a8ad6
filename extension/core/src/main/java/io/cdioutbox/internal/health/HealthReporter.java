package io.cdioutbox.internal.health;

import io.cdioutbox.Health;
import io.cdioutbox.Health.Subject;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.health.CachedQuery.Reading;
import io.cdioutbox.internal.history.ArchivalStatus;
import io.cdioutbox.internal.relay.NodeStatus;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Gathers the health report within half a second, whatever the database does. Any thread may call it. */
public final class HealthReporter {
    /** Half of the time that Kubernetes gives a probe by default. */
    private static final Duration WAIT = Duration.ofMillis(500);

    private static final Duration SHORTEST_REST = Duration.ofSeconds(1);
    private static final Duration LONGEST_REST = Duration.ofMinutes(10);

    /** Some hundred times what it costs to count a row. */
    private static final Duration REST_PER_ROW = Duration.ofNanos(100_000);

    private final Sources sources;
    private final Duration patience;
    private final CachedQuery<Store.Summary> database;
    private final CachedQuery<Statistics> figures;
    private final CachedQuery<Health.Finding> archival;
    private volatile boolean askedBesideHandlers;

    /** Where the facts come from. The pulse and the time must never block. */
    public record Sources(
            Supplier<NodeStatus> pulse,
            Store store,
            Supplier<Statistics> statistics,
            Supplier<Optional<ArchivalStatus>> archival,
            Time time) {}

    /**
     * Does no I/O.
     *
     * @param patience for how long the database may be silent before it counts as unreachable
     */
    public HealthReporter(Sources sources, Executor executor, Duration patience) {
        this.sources = sources;
        this.patience = patience;
        database = new CachedQuery<>(executor, this::summary, unused -> SHORTEST_REST);
        figures = new CachedQuery<>(executor, sources.statistics(), HealthReporter::restAfter);
        archival = new CachedQuery<>(executor, this::judgeArchival, unused -> SHORTEST_REST);
    }

    public Health health() {
        long deadline = deadline();
        Reading<Store.Summary> reached = database.read(deadline);
        Reading<Statistics> counted = figures.read(deadline);
        Reading<Health.Finding> archived = archival.read(deadline);
        NodeStatus now = sources.pulse().get();
        return new Health(List.of(
                Findings.worker(now),
                Findings.database(reached, patience, askedBesideHandlers || now.running() > 0),
                Findings.stuckHandlers(now),
                Findings.count(Subject.BLOCKED_LANES, counted, Statistics.Queue::blockedLanes),
                Findings.count(Subject.ORPHANS, counted, Statistics.Queue::orphaned),
                Findings.count(Subject.DEAD_LETTERS, counted, Statistics.Queue::dead),
                archived.value().orElseGet(() -> Findings.unknown(Subject.ARCHIVAL)),
                Findings.progress(now, reached.value(), sources.time().millis())));
    }

    /** The statistics that the report rests on, unless the latest count failed or the first has not ended. */
    public Optional<Statistics> recentStatistics() {
        return figures.read(deadline()).value();
    }

    private Store.Summary summary() {
        askedBesideHandlers = sources.pulse().get().running() > 0;
        return sources.store().summary();
    }

    private Health.Finding judgeArchival() {
        Instant now = Instant.ofEpochMilli(sources.time().millis());
        return Findings.archival(sources.archival().get(), now);
    }

    /** Counting reads every row, and every node counts. So the load on the database stays level as either grows. */
    static Duration restAfter(Statistics statistics) {
        long rows = statistics.waiting() + statistics.dead();
        Duration rest = SHORTEST_REST.plus(
                REST_PER_ROW.multipliedBy(rows * Math.max(1, statistics.nodes().size())));
        return rest.compareTo(LONGEST_REST) < 0 ? rest : LONGEST_REST;
    }

    private static long deadline() {
        return System.nanoTime() + WAIT.toNanos();
    }
}
