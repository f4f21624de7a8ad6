package io.cdioutbox.internal.cdi;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.context.WorkerContexts;
import io.cdioutbox.internal.health.HealthReporter;
import io.cdioutbox.internal.history.Archival;
import io.cdioutbox.internal.history.ArchiverChoice;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.publish.Publisher;
import io.cdioutbox.internal.publish.TransactionalWriter;
import io.cdioutbox.internal.relay.InMemoryLeases;
import io.cdioutbox.internal.relay.NoWakeSignal;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.runtime.OutboxRuntime;
import io.cdioutbox.internal.runtime.Workers;
import io.cdioutbox.internal.settings.Setting;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.DatabaseTime;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.telemetry.Telemetry;
import io.cdioutbox.internal.transaction.JtaTransactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.spi.WakeSignal;
import jakarta.enterprise.inject.spi.BeanManager;
import java.time.Duration;
import java.util.Random;
import java.util.UUID;

/** The parts of one application's outbox, wired together. Making it does no I/O and starts no thread. */
final class Engine {
    private static final Duration BETWEEN_CLEAN_UPS = Duration.ofMinutes(1);
    private static final int IDS_PER_STATEMENT = 1000;

    /** The driver, the parser and the event each copy a payload, to some 8 bytes a character: a quarter of the heap in all. */
    private static final int HEAP_PER_PAYLOAD_CHARACTER = 32;

    private final Settings settings;
    private final Catalog catalog;
    private final Time time;
    private final JtaTransactions transactions;
    private final Database database;
    private final OutboxEvents notifications;
    private final Relay relay;
    private final OutboxRuntime lifecycle;
    private final TransactionalWriter intake;
    private final Publisher publisher;
    private final Archival archival;
    private final HealthReporter checkup;

    Engine(
            Platform platform,
            Settings settings,
            Catalog catalog,
            EventCodec codec,
            ArchiverChoice archiver,
            Discovery found,
            BeanManager beans) {
        this.settings = settings;
        this.catalog = catalog;
        time = new DatabaseTime(found.one(OutboxClock.class, beans).orElse(null));
        transactions = new JtaTransactions(platform);
        database = new Database(platform::dataSource, transactions, time::millis, databaseOptions());

        var contexts = new WorkerContexts(found.all(ContextPropagator.class, beans), beans);
        var workers = new Workers(platform);
        var checks = new TransactionChecks(platform, database::ping);
        notifications = new OutboxEvents(beans, contexts, checks, this::joinIntake);
        var handlers = catalog.handlers(
                settings, observer -> new CdiHandlerInvoker(observer, codec, contexts, platform, checks));
        var telemetry = Telemetry.of(beans, handlers, time, () -> checkup().recentStatistics());
        relay = new Relay(
                relayOptions(),
                handlers.stream().map(telemetry::observe).toList(),
                new Relay.Parts(
                        settings.get(Setting.HISTORY_ENABLED) ? database.storeWithHistory() : database.store(),
                        database.watchedTransactions(workers),
                        found.one(LeaseProvider.class, beans).orElseGet(this::leases),
                        found.one(WakeSignal.class, beans).orElseGet(() -> wakeSignal(workers)),
                        telemetry.observe(notifications),
                        workers,
                        time,
                        new Random()));
        lifecycle = new OutboxRuntime(platform, database, relay, workers, catalog.queues(), () -> {
            telemetry.close();
            codec.close();
        });

        boolean wakes = !settings.get(Setting.WAKE).equals("poll");
        intake = new TransactionalWriter(
                platform,
                lifecycle,
                telemetry.observe(database.writer(), platform),
                beans,
                wakes ? relay::committed : hints -> {});
        publisher = new Publisher(catalog, codec, contexts, telemetry, intake, time, beans);
        relay.repeat(cleanUpInterval(), cleanUpInterval(), this::forgetOldEventIds);
        archival = new Archival(settings, database, relay, time);
        archival.schedule(archiver, contexts::inRequest);
        telemetry.observe(archival);
        var sources =
                new HealthReporter.Sources(relay::status, database.store(), this::statistics, archival::status, time);
        checkup = new HealthReporter(sources, workers, settings.get(Setting.LEASE_DURATION));
    }

    private Database.Options databaseOptions() {
        return new Database.Options(
                settings.get(Setting.TABLE_PREFIX),
                settings.get(Setting.CREATE_SCHEMA),
                settings.find(Setting.DIALECT).orElse(null),
                settings.get(Setting.LEASE_DURATION));
    }

    private Relay.Options relayOptions() {
        return new Relay.Options(
                UUID.randomUUID().toString(),
                settings.get(Setting.WORKER_ENABLED),
                settings.get(Setting.CONCURRENCY),
                settings.get(Setting.POLL_INTERVAL),
                settings.get(Setting.LEASE_DURATION),
                Runtime.getRuntime().maxMemory() / HEAP_PER_PAYLOAD_CHARACTER);
    }

    private LeaseProvider leases() {
        return settings.get(Setting.LEASES).equals("none")
                ? InMemoryLeases.afterUnknownEnd(catalog.queues())
                : database.leases();
    }

    private WakeSignal wakeSignal(Workers workers) {
        return settings.get(Setting.WAKE).equals("auto") ? database.wakeSignal(workers) : new NoWakeSignal();
    }

    private void joinIntake() {
        intake.join();
    }

    private Duration cleanUpInterval() {
        Duration retention = settings.get(Setting.EVENT_ID_RETENTION);
        return retention.compareTo(BETWEEN_CLEAN_UPS) < 0 ? retention : BETWEEN_CLEAN_UPS;
    }

    private void forgetOldEventIds() {
        long before = time.millis() - settings.get(Setting.EVENT_ID_RETENTION).toMillis();
        int forgotten;
        do {
            forgotten = database.forgetEventIds(before, IDS_PER_STATEMENT);
        } while (forgotten >= IDS_PER_STATEMENT && relay.isRunning());
    }

    Archival archival() {
        return archival;
    }

    Catalog catalog() {
        return catalog;
    }

    JtaTransactions transactions() {
        return transactions;
    }

    /** The database, once its schema is ready. */
    Database database() {
        lifecycle.awaitDatabase();
        return database;
    }

    Statistics statistics() {
        return new Statistics(database().statistics(catalog.queues(), relay.liveHandlers()), relay.nodes());
    }

    HealthReporter checkup() {
        return checkup;
    }

    OutboxEvents notifications() {
        return notifications;
    }

    Relay relay() {
        return relay;
    }

    OutboxRuntime lifecycle() {
        return lifecycle;
    }

    Publisher publisher() {
        return publisher;
    }
}
