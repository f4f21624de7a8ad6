package io.cdioutbox.internal.history;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress;
import io.cdioutbox.internal.jdbc.archive.ArchivalProgress.Times;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.settings.Setting;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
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
 * Hands the rows past their retention to the archiver, once in each interval. The schedule is in the database, and the
 * relay's chore only looks whether a run is due: so a restart neither skips a run nor adds one, and one that failed or
 * was cut short is soon taken up again. Any thread may ask for the status; the rest belongs to the chore.
 */
public final class Archival {
    private static final System.Logger LOG = System.getLogger(Archival.class.getName());
    private static final Duration BETWEEN_LOOKS = Duration.ofMinutes(1);
    private static final Duration FIRST_LOOK = Duration.ofSeconds(2);

    private final List<Retention> retentions = new ArrayList<>();
    private final List<ArchivalListener> listeners = new CopyOnWriteArrayList<>();
    private final Duration interval;
    private final int batchSize;
    private final ArchivalProgress progress;
    private final Relay relay;
    private final Time time;
    private volatile boolean failing;

    Archival(Settings settings, StoreRuntime store) {
        Database database = store.database();
        // Dead letters go first, or a busy history's batches would pass for success while theirs always fail.
        settings.find(Setting.DEAD_LETTER_RETENTION)
                .ifPresent(length -> retentions.add(new Retention(database.deadRows(), length)));
        if (settings.get(Setting.HISTORY_ENABLED)) {
            retentions.add(new Retention(database.deliveredRows(), settings.get(Setting.HISTORY_RETENTION)));
        }
        this.interval = settings.get(Setting.ARCHIVAL_INTERVAL);
        this.batchSize = settings.get(Setting.ARCHIVAL_BATCH_SIZE);
        this.progress = database.archivalProgress();
        this.relay = store.relay();
        this.time = store.time();
    }

    void schedule(Archiver archiver, Executor inRequest) {
        Duration betweenLooks = Collections.min(List.of(BETWEEN_LOOKS, interval.dividedBy(4)));
        Duration firstLook = Collections.min(List.of(FIRST_LOOK, betweenLooks));
        relay.repeat(firstLook, betweenLooks, () -> inRequest.execute(() -> look(archiver)));
    }

    public void addListener(ArchivalListener listener) {
        listeners.add(listener);
    }

    /**
     * Empty if nothing has a retention.
     *
     * @throws StoreException if the database is not ready, or away
     */
    public Optional<ArchivalStatus> status() {
        if (retentions.isEmpty()) {
            return Optional.empty();
        }
        long lastSuccess = progress.read(time.millis()).succeededAt();
        return Optional.of(new ArchivalStatus(Instant.ofEpochMilli(lastSuccess), interval));
    }

    private void look(Archiver archiver) {
        long now = time.millis();
        long caughtUpAt = progress.read(now).caughtUpAt();
        // A time far ahead was written by a clock that has been put right since.
        if (Math.abs(now - caughtUpAt) < interval.toMillis()) {
            return;
        }
        try {
            for (Retention retention : retentions) {
                if (!drain(archiver, retention.table(), now - retention.length().toMillis(), caughtUpAt)) {
                    return;
                }
            }
            succeeded(now);
        } catch (Exception | Error e) {
            listeners.forEach(ArchivalListener::archivalFailed);
            if (e instanceof StoreException store && store.kind() == StoreException.Kind.UNREACHABLE) {
                throw store;
            }
            if (!failing) {
                LOG.log(WARNING, () -> "Archival failed. It keeps its rows, and keeps trying:" + Causes.forLog(e));
            }
            failing = true;
        }
    }

    /** Tells whether nothing is left. */
    private boolean drain(Archiver archiver, ArchivableRows table, long before, long caughtUpAt) throws IOException {
        while (relay.isRunning()) {
            long start = time.nanos();
            List<ArchivableRow> expired = table.before(before, batchSize);
            if (expired.isEmpty()) {
                return true;
            }
            Archiver.Taken taken = archiver.take(table, expired);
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
        }
        return false;
    }

    private void succeeded(long caughtUpAt) {
        progress.write(new Times(time.millis(), caughtUpAt));
        if (failing) {
            failing = false;
            LOG.log(INFO, "Archival works again");
        }
    }

    private record Retention(ArchivableRows table, Duration length) {}
}
