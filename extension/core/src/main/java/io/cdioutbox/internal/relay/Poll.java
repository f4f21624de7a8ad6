package io.cdioutbox.internal.relay;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.cluster.QueueMigrations;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.schedule.PeriodicTask;
import io.cdioutbox.internal.relay.schedule.StoreScheduler;
import io.cdioutbox.internal.relay.schedule.StoreServices;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Finds what no hint has reported: rows, holds, and handlers that have moved. An idle poll is one statement, however
 * many queues there are. Its task runs on one thread at a time, and any thread may call its other methods.
 */
final class Poll {
    private static final long SCAN_INTERVAL_WHILE_MIGRATING = SECONDS.toNanos(2);
    private static final long SCAN_INTERVAL_WITH_FOREIGN_QUEUES = SECONDS.toNanos(30);

    /** The next placement scan waits at least this many times as long as the last one took. */
    private static final int SCAN_DELAY_FACTOR = 20;

    /** With its clean-ups and counts, an idle tenant then costs less than one statement in five seconds. */
    private static final Duration IDLE_TENANT_INTERVAL = Duration.ofSeconds(7);

    private record Reading(RowStore.Summary summary, long askedAt) {}

    final PeriodicTask task;

    private final RowStore store;
    private final Time time;
    private final HandlerRegistry handlers;
    private final QueueMigrations migrations;
    private final StoreScheduler scheduler;
    private final Duration interval;
    private final boolean isTenant;
    private final Outage outage;
    private final RelayListener listener;
    private final Runnable afterPlacementScan;
    private final AtomicBoolean skipScanDelay = new AtomicBoolean();
    private volatile @Nullable Reading latest;
    private volatile @Nullable Throwable lastFailure;
    private volatile @Nullable Long waitingSince;

    /** The occupied queues that have no handler here, as of the last placement scan. Null before the first poll. */
    private @Nullable Set<String> foreignQueues;

    private long scannedAt;
    private long scanDuration;

    /** A placement scan may find further queues to serve, so {@code afterPlacementScan} should start a heartbeat. */
    Poll(
            Duration interval,
            StoreServices services,
            StoreScheduler scheduler,
            RelayListener listener,
            Runnable afterPlacementScan) {
        this.interval = interval;
        this.store = services.store();
        this.time = services.time();
        this.handlers = services.handlers();
        this.migrations = services.migrations();
        this.outage = services.outage();
        this.scheduler = scheduler;
        this.listener = listener;
        this.afterPlacementScan = afterPlacementScan;
        isTenant = services.id().tenant();
        Duration idleInterval = isTenant ? Collections.max(List.of(interval, IDLE_TENANT_INTERVAL)) : interval;
        task = new PeriodicTask("The poll", idleInterval, false, this::run);
    }

    void runNow() {
        scheduler.node.runNow(task);
    }

    void runSoon() {
        scheduler.node.runWithin(task, Duration.ofSeconds(1));
    }

    /** Has the next poll start its full scans at once, even where the last ones were slow. */
    void skipScanDelay() {
        skipScanDelay.set(true);
    }

    /** What the last poll found, or a new summary if that is too old. A tenant's may be older by one poll. */
    RowStore.Summary summaryNoOlderThan(Duration age) {
        Reading last = latest;
        Duration limit = isTenant ? age.plus(task.interval()) : age;
        return last != null && time.nanos() - last.askedAt() < limit.toNanos() ? last.summary() : store.summary();
    }

    PollStatus status() {
        Long since = waitingSince;
        return new PollStatus(
                Optional.ofNullable(latest).map(Reading::summary),
                Optional.ofNullable(lastFailure),
                Duration.ofNanos(since == null ? 0 : time.nanos() - since));
    }

    private void run() {
        boolean urgent = skipScanDelay.getAndSet(false);
        long askedAt = time.nanos();
        RowStore.Summary summary = readSummary();
        latest = new Reading(summary, askedAt);
        time.calibrate(summary.databaseTime(), askedAt);
        listener.polled(Collections.disjoint(summary.occupied(), handlers.queues()));
        boolean scanned = scanPlacementsIfDue(summary.occupied());
        scheduler.change(planner -> planner.polled(summary, askedAt, urgent));
        outage.polled();
        if (isTenant && !summary.occupied().isEmpty()) {
            scheduler.node.runWithin(task, interval);
        }
        if (scanned) {
            afterPlacementScan.run();
        }
    }

    private RowStore.Summary readSummary() {
        waitingSince = time.nanos();
        try {
            RowStore.Summary summary = store.summary();
            lastFailure = null;
            return summary;
        } catch (RuntimeException e) {
            lastFailure = e;
            listener.pollFailed();
            throw e;
        } finally {
            waitingSince = null;
        }
    }

    /** This scan may read the whole table. So after the first poll it runs only while some rows seem out of place. */
    private boolean scanPlacementsIfDue(Set<String> occupied) {
        var foreign = new HashSet<>(occupied);
        foreign.removeAll(handlers.queues());
        boolean due = foreignQueues == null ? !occupied.isEmpty() : isScanDue(foreign, foreignQueues);
        if (due || foreignQueues == null) {
            long begun = time.nanos();
            if (due) {
                migrations.scanPlacements();
            }
            foreignQueues = foreign;
            scannedAt = time.nanos();
            scanDuration = scannedAt - begun;
        }
        return due;
    }

    private boolean isScanDue(Set<String> foreign, Set<String> known) {
        long since = time.nanos() - scannedAt;
        return since > SCAN_DELAY_FACTOR * scanDuration
                && (!known.containsAll(foreign)
                        || (migrations.any() && since > SCAN_INTERVAL_WHILE_MIGRATING)
                        || (!foreign.isEmpty() && since > SCAN_INTERVAL_WITH_FOREIGN_QUEUES));
    }
}
