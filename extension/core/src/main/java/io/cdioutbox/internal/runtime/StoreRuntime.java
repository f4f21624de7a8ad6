package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.relay.StoreRelay;
import io.cdioutbox.internal.relay.delivery.Forwarder;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.transaction.StoreScope;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * One data source with the outbox's tables in it, and its part of the relay. The constructor does no I/O and starts no
 * thread. Any thread may call it.
 */
public final class StoreRuntime {
    private static final System.Logger LOG = System.getLogger(StoreRuntime.class.getName());
    private static final Duration CLEAN_UP_INTERVAL = Duration.ofMinutes(1);
    private static final Duration FRAMES_INTERVAL = Duration.ofMinutes(30);
    private static final int OLD_FRAMES_TOLERATED = 1000;
    private static final int IDS_PER_STATEMENT = 1000;
    private static final int QUEUES_LOGGED = 20;

    final DatabasePreparation preparation;
    private final SharedServices shared;
    private final StoreSource source;
    private final Runnable ping;
    private final Map<String, StoreId> targetsByQueue = new HashMap<>();
    private final RelayListeners listeners;
    private final QueueCounters counters = new QueueCounters();
    private final StoreRelay relay;
    private final EventWriter writer;
    private final boolean wakesOnCommit;
    private volatile boolean delivering;
    private volatile boolean stopped;

    /** {@code stores} may still be under construction. */
    StoreRuntime(SharedServices shared, StoreSource source, Stores stores) {
        this.shared = shared;
        this.source = source;
        Settings settings = shared.settings();
        Database database = source.database();
        ping = database::ping;
        List<Handler> handlers = shared.handlers().all().stream()
                .map(handler -> asItRunsHere(handler, stores::get))
                .toList();
        listeners = new RelayListeners(id(), shared.scope(), targetsByQueue.keySet(), new CopyOnWriteArrayList<>());
        listeners.all().add(counters);
        relay = stores.relay.add(new StoreRelay.Parts(
                id(),
                handlers,
                settings.get(CoreSettings.HISTORY_ENABLED)
                        ? database.storeWithHistory(this::isDeliveredHere)
                        : database.store(),
                database.watchedTransactions(stores.deadlines),
                listeners,
                source.time()));
        EventWriter intercepted = database.writer();
        for (Feature feature : shared.features()) {
            intercepted = feature.intercept(intercepted, id());
        }
        writer = intercepted;
        wakesOnCommit = !settings.get(CoreSettings.WAKE).equals("poll");
        preparation = new DatabasePreparation(
                source, shared.platform(), () -> stores.prepare(this), stores.relay::awaitedNodes);
        Duration retention = settings.get(CoreSettings.EVENT_ID_RETENTION);
        // A short retention must not raise what an idle tenant costs.
        Duration interval = id().tenant() ? CLEAN_UP_INTERVAL : Collections.min(List.of(retention, CLEAN_UP_INTERVAL));
        relay.repeat(interval, interval, () -> deleteEventIdsOlderThan(retention));
        relay.repeat(FRAMES_INTERVAL, FRAMES_INTERVAL, () -> database.deleteUnusedFrames(OLD_FRAMES_TOLERATED));
    }

    public StoreId id() {
        return source.id();
    }

    /** What to call its data source in messages. */
    public String dataSourceName() {
        return source.name();
    }

    public Time time() {
        return source.time();
    }

    public StoreRelay relay() {
        return relay;
    }

    /** Its statements fail until the tables are ready. {@link #awaitDatabase} waits for that. */
    public Database database() {
        return source.database();
    }

    /** Returns the database once its tables are ready, and throws {@link IllegalStateException} if that takes too long. */
    public Database awaitDatabase() {
        preparation.await();
        return database();
    }

    /** Whether its tables are ready, and its data source has passed the checks. */
    public boolean isPrepared() {
        return preparation.isDone();
    }

    public EventWriter writer() {
        return writer;
    }

    /** The queues of this node's handlers. */
    public Set<String> queues() {
        return shared.handlers().queues();
    }

    /** The names and aliases of this node's handlers. */
    public Set<String> handlerNames() {
        return shared.handlers().names();
    }

    /** The store to which the events of a queue cross from this one, if they do. */
    public Optional<StoreId> targetOf(String queue) {
        return Optional.ofNullable(targetsByQueue.get(queue));
    }

    public Statistics statistics() {
        return new Statistics(awaitDatabase().statistics(queues(), relay.liveHandlers()), relay.nodes(), id());
    }

    public QueueCounters counters() {
        return counters;
    }

    public void addListener(RelayListener listener) {
        listeners.all().add(listener);
    }

    /** All listeners as one, for a dead letter that an operator makes. */
    public RelayListener listener() {
        return listeners;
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
        LOG.log(id().tenant() ? DEBUG : INFO, () -> "The outbox runs on %s (%s), with the queues [%s%s]"
                .formatted(
                        source.name(),
                        database().describe() + (id().isDefault() || id().tenant() ? "" : ", " + id()),
                        names,
                        queues().size() > QUEUES_LOGGED ? ", ..." : ""));
    }

    boolean isStopped() {
        return stopped;
    }

    /** Throws if this server could lose events that are written through the store's data source. */
    void checkDataSource() {
        shared.platform().dataSourceFlaw(source.dataSource().get()).ifPresent(flaw -> {
            throw new StoreException(StoreException.Kind.MISCONFIGURED, flaw, null);
        });
    }

    synchronized void forbidStart() {
        stopped = true;
    }

    private Handler asItRunsHere(Handler declared, Function<StoreId, StoreRuntime> stores) {
        StoreId target = shared.handlerStores().getOrDefault(declared.name(), id());
        if (!target.equals(id())) {
            targetsByQueue.put(declared.queue(), target);
            return Forwarder.inPlaceOf(
                    declared,
                    new Forwarder.Target(
                            target, () -> stores.apply(target).database().arrivals(), hints -> stores.apply(target)
                                    .committed(hints)),
                    time());
        }
        StoreScope scope = shared.scope();
        Handler handler =
                scope.hasSeveralStores() ? declared.with(new StoreInvoker(scope, id(), declared.invoker())) : declared;
        for (Feature feature : shared.features()) {
            handler = handler.with(feature.intercept(handler, id(), time()));
        }
        return handler;
    }

    /** An event that only crosses from this store enters the history of the other one. */
    private boolean isDeliveredHere(Row row) {
        Handler handler = shared.handlers().of(row);
        return handler == null || !targetsByQueue.containsKey(handler.queue());
    }

    private void deleteEventIdsOlderThan(Duration retention) {
        long before = time().millis() - retention.toMillis();
        int deleted;
        do {
            deleted = database().forgetEventIds(before, IDS_PER_STATEMENT);
        } while (deleted >= IDS_PER_STATEMENT && relay.isRunning());
    }
}
