package io.cdioutbox.internal.history;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress.Times;
import io.cdioutbox.internal.relay.StoreRelay;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreNames;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.transaction.StoreScope;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;

/**
 * Passes one store's rows whose retention has ended to the archiver, once in each interval. The schedule is in the database,
 * and a periodic task only checks whether a run is due. So a restart neither skips a run nor adds one, and a run that
 * failed or was cut short is soon continued. Any thread may ask for the status; the rest belongs to the task.
 */
public final class Archival {
    private static final System.Logger LOG = System.getLogger(Archival.class.getName());
    private static final Duration CHECK_INTERVAL = Duration.ofMinutes(1);
    private static final Duration FIRST_CHECK = Duration.ofSeconds(2);

    /** A run that finds nothing takes four statements, and an idle tenant has about one a minute to spare. */
    private static final Duration SHORTEST_TENANT_INTERVAL = Duration.ofMinutes(5);

    private final List<Retention> retentions = new ArrayList<>();
    private final List<ArchivalListener> listeners = new CopyOnWriteArrayList<>();
    private final StoreId store;
    private final StoreScope scope;
    private final TenantTurns turns;
    private final Duration interval;
    private final Duration checkInterval;
    private final int batchSize;
    private final ArchivalProgress progress;
    private final StoreRelay relay;
    private final Time time;
    private volatile boolean failing;
    private volatile Runnable resume = () -> {};

    /** When the last complete run began, as far as this node knows. */
    private volatile long knownCaughtUpAt;

    Archival(Settings settings, StoreRuntime store, StoreScope scope, TenantTurns turns) {
        this.store = store.id();
        this.scope = scope;
        this.turns = turns;
        Database database = store.database();
        // Dead letters go first. Otherwise the batches of a busy history would count as success while theirs always
        // fail.
        settings.find(CoreSettings.DEAD_LETTER_RETENTION)
                .ifPresent(length -> retentions.add(new Retention(database.deadRows(), length)));
        if (settings.get(CoreSettings.HISTORY_ENABLED)) {
            retentions.add(new Retention(database.deliveredRows(), settings.get(CoreSettings.HISTORY_RETENTION)));
        }
        Duration wanted = settings.get(CoreSettings.ARCHIVAL_INTERVAL);
        this.interval = store.id().tenant() ? Collections.max(List.of(wanted, SHORTEST_TENANT_INTERVAL)) : wanted;
        this.checkInterval = Collections.min(List.of(CHECK_INTERVAL, wanted.dividedBy(4)));
        this.batchSize = settings.get(CoreSettings.ARCHIVAL_BATCH_SIZE);
        this.progress = database.archivalProgress();
        this.relay = store.relay();
        this.time = store.time();
    }

    void schedule(Archiver archiver, Executor inRequest) {
        Duration firstCheck = Collections.min(List.of(FIRST_CHECK, checkInterval));
        resume = relay.repeat(firstCheck, checkInterval, () -> {
            // Other nodes only ever postpone the next run, so a tenant need not be asked before the time that is known.
            if (!store.tenant() || isDue(time.millis(), knownCaughtUpAt)) {
                scope.runFor(store, () -> inRequest.execute(() -> runIfDue(archiver)));
            }
        });
    }

    void close() {
        turns.forget(resume);
    }

    public void addListener(ArchivalListener listener) {
        listeners.add(listener);
    }

    /** Whether anything has a retention. */
    public boolean isOn() {
        return !retentions.isEmpty();
    }

    /**
     * Empty if nothing has a retention.
     *
     * @throws StoreException if the database is not ready, or away
     */
    public Optional<ArchivalStatus> status() {
        if (!isOn()) {
            return Optional.empty();
        }
        long lastSuccess = progress.read(time.millis()).succeededAt();
        return Optional.of(new ArchivalStatus(Instant.ofEpochMilli(lastSuccess), interval));
    }

    private void runIfDue(Archiver archiver) {
        long now = time.millis();
        long caughtUpAt = progress.read(now).caughtUpAt();
        knownCaughtUpAt = caughtUpAt;
        if (!isDue(now, caughtUpAt)) {
            return;
        }
        if (store.tenant()) {
            turns.run(() -> run(archiver, now, caughtUpAt), resume);
        } else {
            run(archiver, now, caughtUpAt);
        }
    }

    /** A time far in the future was written by a clock that has since been corrected. */
    private boolean isDue(long now, long caughtUpAt) {
        return Math.abs(now - caughtUpAt) >= interval.toMillis();
    }

    /** Returns false if the run should go on as soon as it can. One that has failed waits for the next check. */
    @SuppressWarnings("try")
    private boolean run(Archiver archiver, long now, long caughtUpAt) {
        try (var tenant = scope.enterTenant()) {
            for (Retention retention : retentions) {
                if (!archiveExpired(
                        archiver, retention.table(), now - retention.length().toMillis(), caughtUpAt)) {
                    return false;
                }
            }
            succeeded(now);
            knownCaughtUpAt = now;
        } catch (Exception | Error e) {
            listeners.forEach(ArchivalListener::archivalFailed);
            if (e instanceof StoreException failure && failure.kind() == StoreException.Kind.UNREACHABLE) {
                throw failure;
            }
            if (!failing) {
                LOG.log(
                        WARNING,
                        () -> "Archival failed" + StoreNames.suffix(store) + ". It keeps its rows, and keeps trying:"
                                + Causes.forLog(e));
            }
            failing = true;
        }
        return true;
    }

    /** Returns whether no expired row is left. */
    private boolean archiveExpired(Archiver archiver, ArchivableRows table, long before, long caughtUpAt)
            throws IOException {
        while (relay.isRunning()) {
            long start = time.nanos();
            List<ArchivableRow> expired = table.before(before, batchSize);
            if (expired.isEmpty()) {
                return true;
            }
            Archiver.Taken taken = archiver.take(store, table, expired);
            if (taken.removed() == 0) {
                // Going on could fill the sink with copies.
                throw new IllegalStateException("No row of a batch was deleted. Unless someone else has just taken"
                        + " them, a trigger or a policy in the database keeps them.");
            }
            Duration took = Duration.ofNanos(time.nanos() - start);
            listeners.forEach(listener -> listener.archived(taken.removed(), taken.bytes(), took));
            if (taken.covered() == expired.size() && expired.size() < batchSize) {
                return true;
            }
            succeeded(caughtUpAt);
            if (store.tenant() && turns.isWanted()) {
                return false;
            }
        }
        return false;
    }

    private void succeeded(long caughtUpAt) {
        progress.write(new Times(time.millis(), caughtUpAt));
        if (failing) {
            failing = false;
            LOG.log(INFO, "Archival works again" + StoreNames.suffix(store));
        }
    }

    private record Retention(ArchivableRows table, Duration length) {}
}
