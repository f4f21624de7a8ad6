package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.Statistics;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.relay.cluster.InMemoryLeases;
import io.cdioutbox.internal.relay.cluster.NoWakeSignal;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.DatabaseTime;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * One data source with the outbox's tables in it, and the relay that delivers from them. The constructor does no I/O and
 * starts no thread. Any thread may call it.
 */
public final class StoreRuntime {
    private static final System.Logger LOG = System.getLogger(StoreRuntime.class.getName());
    private static final Duration STOP_GRACE = Duration.ofSeconds(5);
    private static final Duration CLEAN_UP_INTERVAL = Duration.ofMinutes(1);
    private static final int IDS_PER_STATEMENT = 1000;
    private static final int QUEUES_LOGGED = 20;
    /** The driver, the parser and the event each copy a payload, about 8 bytes a character. That makes a quarter of the heap. */
    private static final int HEAP_PER_PAYLOAD_CHARACTER = 32;

    private final SharedServices shared;
    private final Settings settings;
    private final Time time;
    private final Database database;
    private final Runnable ping;
    private final RelayListeners listeners = new RelayListeners(new CopyOnWriteArrayList<>());
    private final Relay relay;
    private final EventWriter writer;
    private final boolean wakesOnCommit;
    final DatabasePreparation preparation;
    private volatile boolean delivering;
    private boolean stopped;

    StoreRuntime(SharedServices shared) {
        this.shared = shared;
        settings = shared.settings();
        time = new DatabaseTime(shared.clock().orElse(null));
        database = new Database(shared.platform()::dataSource, shared.transactions(), time::millis, databaseOptions());
        ping = database::ping;
        List<Handler> handlers = shared.handlers().all();
        EventWriter intercepted = database.writer();
        for (Feature feature : shared.features()) {
            handlers = handlers.stream()
                    .map(handler -> handler.with(feature.intercept(handler, time)))
                    .toList();
            intercepted = feature.intercept(intercepted);
        }
        writer = intercepted;
        relay = new Relay(relayOptions(), handlers, relayParts());
        wakesOnCommit = !settings.get(CoreSettings.WAKE).equals("poll");
        preparation = new DatabasePreparation(database, relay, shared.platform());
        Duration retention = settings.get(CoreSettings.EVENT_ID_RETENTION);
        Duration interval = Collections.min(List.of(retention, CLEAN_UP_INTERVAL));
        relay.repeat(interval, interval, () -> deleteEventIdsOlderThan(retention));
    }

    public Time time() {
        return time;
    }

    public Relay relay() {
        return relay;
    }

    /** Its statements fail until the tables are ready. {@link #awaitDatabase} waits for that. */
    public Database database() {
        return database;
    }

    /** Returns the database once its tables are ready, and throws {@link IllegalStateException} if that takes too long. */
    public Database awaitDatabase() {
        preparation.await();
        return database;
    }

    public EventWriter writer() {
        return writer;
    }

    /** The queues of this node's handlers. */
    public Set<String> queues() {
        return shared.handlers().queues();
    }

    public Statistics statistics() {
        return new Statistics(awaitDatabase().statistics(queues(), relay.liveHandlers()), relay.nodes());
    }

    public void addListener(RelayListener listener) {
        listeners.all().add(listener);
    }

    /** Tells the relay where a transaction has just committed rows. */
    public void committed(Collection<Hint> hints) {
        if (wakesOnCommit) {
            relay.committed(hints);
        }
    }

    /**
     * Ends the calling thread's transaction, if it has one, with a statement. After an SQL error that someone swallowed,
     * PostgreSQL answers a commit with a silent rollback, but it fails a statement.
     */
    public void verifyAtCommit() {
        shared.transactions().beforeCommit(ping);
    }

    boolean isDelivering() {
        return delivering;
    }

    synchronized void startDeliveringIfPrepared() {
        if (delivering || stopped || !preparation.isDone()) {
            return;
        }
        relay.start();
        delivering = true;
        String names = queues().stream().limit(QUEUES_LOGGED).collect(Collectors.joining(", "));
        LOG.log(INFO, () -> "The outbox runs on %s (%s), with the queues [%s%s]"
                .formatted(
                        shared.platform().dataSourceName(),
                        database.describe(),
                        names,
                        queues().size() > QUEUES_LOGGED ? ", ..." : ""));
    }

    void stop() throws InterruptedException {
        synchronized (this) {
            stopped = true;
        }
        if (delivering) {
            relay.stop(STOP_GRACE);
        } else {
            relay.beginToStop();
        }
    }

    private Database.Options databaseOptions() {
        return new Database.Options(
                settings.get(CoreSettings.TABLE_PREFIX),
                settings.get(CoreSettings.CREATE_SCHEMA),
                settings.find(CoreSettings.DIALECT).orElse(null),
                settings.get(CoreSettings.LEASE_DURATION));
    }

    private Relay.Options relayOptions() {
        return new Relay.Options(
                UUID.randomUUID().toString(),
                settings.get(CoreSettings.WORKER_ENABLED),
                settings.get(CoreSettings.CONCURRENCY),
                settings.get(CoreSettings.POLL_INTERVAL),
                settings.get(CoreSettings.LEASE_DURATION),
                Runtime.getRuntime().maxMemory() / HEAP_PER_PAYLOAD_CHARACTER);
    }

    private Relay.Parts relayParts() {
        Workers workers = shared.workers();
        return new Relay.Parts(
                settings.get(CoreSettings.HISTORY_ENABLED) ? database.storeWithHistory() : database.store(),
                database.watchedTransactions(workers),
                shared.leases()
                        .orElseGet(() -> settings.get(CoreSettings.LEASES).equals("none")
                                ? InMemoryLeases.afterUnknownEnd(queues())
                                : database.leases()),
                shared.wakeSignal()
                        .orElseGet(() -> settings.get(CoreSettings.WAKE).equals("auto")
                                ? database.wakeSignal(workers)
                                : new NoWakeSignal()),
                listeners,
                workers,
                time,
                new Random());
    }

    private void deleteEventIdsOlderThan(Duration retention) {
        long before = time.millis() - retention.toMillis();
        int deleted;
        do {
            deleted = database.forgetEventIds(before, IDS_PER_STATEMENT);
        } while (deleted >= IDS_PER_STATEMENT && relay.isRunning());
    }
}
