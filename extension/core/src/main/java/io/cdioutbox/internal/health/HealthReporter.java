package io.cdioutbox.internal.health;

import io.cdioutbox.Health;
import io.cdioutbox.Health.Finding;
import io.cdioutbox.Health.Status;
import io.cdioutbox.Health.Subject;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.health.CachedQuery.Reading;
import io.cdioutbox.internal.history.Archival;
import io.cdioutbox.internal.relay.NodeStatus;
import io.cdioutbox.internal.relay.PollStatus;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * Gathers one store's report by a deadline, whatever its database does. Any thread may call it.
 *
 * <p>An idle tenant may cost twelve statements a minute, and its polls and clean-ups take nearly ten. So its polls show
 * whether it is reachable, and its other queries are rare unless something happens there.
 */
final class HealthReporter implements RelayListener {
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(10);
    private static final Duration BUSY_TENANT_INTERVAL = Duration.ofSeconds(10);
    private static final Duration IDLE_TENANT_INTERVAL = Duration.ofMinutes(5);

    /** Once a tenant's poll has waited this long, a query would probably only take another thread. */
    private static final Duration SLOW_POLL = Duration.ofSeconds(1);

    /** Some hundred times what it costs to count a row. */
    private static final Duration INTERVAL_PER_ROW = Duration.ofNanos(100_000);

    private final StoreRuntime store;
    private final boolean isTenant;
    private final boolean archives;
    private final Duration timeout;
    private final CachedQuery<RowStore.Summary> database;
    private final CachedQuery<Statistics> figures;
    private final CachedQuery<Finding> archival;
    private volatile boolean handlersWereRunning;

    /** Whether a poll has found rows since the last count began. */
    private volatile boolean sawRows;

    /** Whether an attempt has failed, or an operator has changed rows, since the last count began. */
    private volatile boolean changed;

    HealthReporter(StoreRuntime store, Archival archived, Executor executor, Duration timeout) {
        this.store = store;
        this.timeout = timeout;
        isTenant = store.id().tenant();
        archives = archived.isOn();
        database = new CachedQuery<>(executor, this::summary, unused -> SHORTEST_INTERVAL);
        figures = new CachedQuery<>(executor, this::count, HealthReporter::refreshInterval);
        archival = new CachedQuery<>(executor, () -> judge(archived), unused -> SHORTEST_INTERVAL);
    }

    StoreId store() {
        return store.id();
    }

    /** Starts the queries that {@link #report} needs, if they are due. It never blocks. */
    void refresh() {
        if (!isTenant) {
            database.refresh(Duration.ZERO);
        }
        if (archives && mayQuery()) {
            boolean onTime = latest(archival)
                    .filter(finding -> finding.status() == Status.UP)
                    .isPresent();
            archival.refresh(leastAge(onTime));
        }
        refreshStatistics();
    }

    /** Starts the query that {@link #statistics} needs, if it is due. It never blocks. */
    void refreshStatistics() {
        if (mayQuery()) {
            figures.refresh(changed ? Duration.ZERO : leastAge(staysEmpty()));
        }
    }

    Health report(long deadline) {
        Reading<RowStore.Summary> reached = isTenant ? polled() : database.read(deadline);
        Reading<Statistics> counted = read(figures, deadline);
        Optional<Finding> archived = archives ? read(archival, deadline).value() : Optional.of(Findings.ARCHIVAL_OFF);
        NodeStatus now = store.relay().status();
        return new Health(List.of(
                Findings.worker(now),
                store.id().isDefault() || store.isPrepared()
                        ? Findings.database(reached, timeout, handlersWereRunning || now.running() > 0)
                        : Findings.notPrepared(),
                Findings.stuckHandlers(now),
                Findings.count(Subject.BLOCKED_LANES, counted, Statistics.Queue::blockedLanes),
                Findings.count(Subject.ORPHANS, counted, Statistics.Queue::orphaned),
                Findings.count(Subject.DEAD_LETTERS, counted, Statistics.Queue::dead),
                archived.orElseGet(() -> Findings.unknown(Subject.ARCHIVAL)),
                Findings.progress(
                        now, reached.value(), counted.value(), store.time().millis())));
    }

    /** The cached statistics of the report. Empty if the latest count failed, or the first has not ended. */
    Optional<Statistics> statistics(long deadline) {
        return read(figures, deadline).value();
    }

    void rowsChanged() {
        changed = true;
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        changed = true;
    }

    @Override
    public void polled(boolean idle) {
        if (!idle) {
            sawRows = true;
        }
    }

    /** The old results of a tenant that is down would look like good news. */
    private <T> Reading<T> read(CachedQuery<T> query, long deadline) {
        return !isTenant || answersPollsWithin(timeout) ? query.read(deadline) : Reading.none();
    }

    private static <T> Optional<T> latest(CachedQuery<T> query) {
        return query.read(System.nanoTime()).value();
    }

    private Duration leastAge(boolean idle) {
        if (!isTenant) {
            return Duration.ZERO;
        }
        return idle ? IDLE_TENANT_INTERVAL : BUSY_TENANT_INTERVAL;
    }

    private boolean staysEmpty() {
        // A poll counts as idle if it finds only the rows of queues that this node lacks.
        boolean occupied =
                polled().value().filter(found -> !found.occupied().isEmpty()).isPresent();
        boolean wasEmpty =
                latest(figures).filter(counted -> counted.waiting() == 0).isPresent();
        return wasEmpty && !sawRows && !occupied;
    }

    private Reading<RowStore.Summary> polled() {
        PollStatus poll = store.relay().pollStatus();
        return new Reading<>(poll.summary(), poll.failure(), Duration.ZERO, poll.unanswered());
    }

    private boolean mayQuery() {
        return !isTenant || answersPollsWithin(SLOW_POLL);
    }

    private boolean answersPollsWithin(Duration limit) {
        PollStatus poll = store.relay().pollStatus();
        return poll.summary().isPresent()
                && poll.failure().isEmpty()
                && poll.unanswered().compareTo(limit) <= 0;
    }

    private RowStore.Summary summary() {
        handlersWereRunning = store.relay().status().running() > 0;
        return store.database().store().summary();
    }

    private Statistics count() {
        requireAnswers();
        changed = false;
        sawRows = false;
        return store.statistics();
    }

    private Finding judge(Archival archived) {
        requireAnswers();
        return Findings.archival(
                archived.status(), Instant.ofEpochMilli(store.time().millis()));
    }

    /** A tenant may go down, or be removed, while its query waits for its turn. */
    private void requireAnswers() {
        if (isTenant && !(mayQuery() && store.relay().isRunning())) {
            throw new IllegalStateException("The " + store.id() + " does not answer its polls");
        }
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
}
