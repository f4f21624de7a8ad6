package io.cdioutbox.internal.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.CoreSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/**
 * The life cycle of one application's outbox. It starts the threads when the application has started, has each store
 * deliver once its database is ready too, and stops everything. Any thread may call it.
 */
public final class OutboxRuntime {
    /** How long a deployment waits for the database, to report a bad schema. After that it goes on without it. */
    private static final Duration DEPLOYMENT_WAIT = Duration.ofSeconds(5);

    private static final Duration STARTUP_WAIT = Duration.ofSeconds(5);
    private static final Duration STOP_GRACE = Duration.ofSeconds(5);

    private final SharedServices shared;
    private final Platform platform;
    private final Stores stores;
    private final Ticker ticker;
    private final CountDownLatch startup = new CountDownLatch(1);
    private volatile SchemaCreator schemaCreator;
    private boolean waitedForDatabase;
    private boolean started;
    private boolean stopped;

    /** Who may be the last to create the tables. The outbox does not look for them earlier, unless it is used earlier. */
    private enum SchemaCreator {
        OUTBOX,
        /** Application code that has run by the end of the {@code Startup} event. */
        STARTUP_CODE,
        /** A singleton that the server starts after {@code Startup}, the last event that can fail a deployment. */
        LATE_SINGLETON
    }

    /** Does no I/O and starts no thread. */
    public OutboxRuntime(SharedServices shared, boolean hasSessionBeans) {
        this.shared = shared;
        platform = shared.platform();
        stores = new Stores(shared);
        if (stores.named().stream().allMatch(store -> shared.settings().get(CoreSettings.CREATE_SCHEMA, store.id()))) {
            schemaCreator = SchemaCreator.OUTBOX;
        } else if (hasSessionBeans && platform.mayStartSingletonsLater()) {
            schemaCreator = SchemaCreator.LATE_SINGLETON;
        } else {
            schemaCreator = SchemaCreator.STARTUP_CODE;
        }

        ticker = new Ticker(platform, this::tick, stores.relay::setSuspended);
    }

    public Stores stores() {
        return stores;
    }

    /** Prepares the database if that is possible this early, and returns the problems that must fail the deployment. */
    public synchronized List<String> validate() {
        return lookUpResources() && schemaCreator == SchemaCreator.OUTBOX ? databaseProblems() : List.of();
    }

    /** Starts the threads, or returns the message with which the application's start must fail. */
    public synchronized Optional<String> start() {
        if (started || stopped) {
            return Optional.empty();
        }
        if (schemaCreator == SchemaCreator.STARTUP_CODE && platform.isStartingAnEar()) {
            // The singleton may be in another WAR, whose beans this CDI container does not see.
            schemaCreator = SchemaCreator.LATE_SINGLETON;
        }
        List<String> problems =
                lookUpResources() && schemaCreator != SchemaCreator.LATE_SINGLETON ? databaseProblems() : List.of();
        if (!problems.isEmpty()) {
            String message = "The outbox cannot start: " + String.join(" ", problems);
            // A server may go on serving an application whose start has failed, and nothing would deliver its events.
            String refusal = message + " Then deploy the application again.";
            stores.named().forEach(store -> store.preparation.refuseCallers(refusal));
            stores.tenants.refuseCallers(refusal);
            return Optional.of(message);
        }
        requireResources();
        shared.workers().start();
        ticker.start();
        started = true;
        deliverOnceModulesRun();
        return Optional.empty();
    }

    /**
     * Call it when the application context is ready. CDI fires {@code Startup} right after that, but some containers
     * never do. So unless {@link #startupBegins} is called soon, the outbox starts without it.
     */
    public void expectStartup() {
        if (!platform.surelyFiresStartup() && startup.getCount() > 0) {
            requireResources();
            platform.threads().newThread(this::startWithoutStartup).start();
        }
    }

    public void startupBegins() {
        startup.countDown();
    }

    /** Has a store deliver now, for a {@code dispatch} that came before the {@code Startup} event or the next tick. */
    public void startDelivering(StoreRuntime store) {
        if (!store.isDelivering() || !stores.hasJoined()) {
            if (platform.isStartingAnEar()) {
                throw new IllegalStateException("dispatch was called while the EAR is starting, and on Payara no"
                        + " handler can run until it has started. Leave it out of start-up code: what is fired there"
                        + " is delivered after the start.");
            }
            if (stores.needsDefaultStore()) {
                stores.defaultStore().awaitDatabase();
            }
            store.awaitDatabase();
            start();
            stores.defaultStore().startDeliveringIfPrepared();
            stores.joinIfIntroduced();
            stores.tenants.startIfPrepared(store);
        }
    }

    public void stop() {
        startup.countDown();
        synchronized (this) {
            if (stopped) {
                return;
            }
            stopped = true;
        }
        stores.all().forEach(StoreRuntime::forbidStart);
        try {
            if (stores.hasJoined()) {
                stores.relay.stop(STOP_GRACE);
            } else {
                stores.relay.beginToStop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            ticker.close();
            shared.workers().close();
            shared.features().forEach(Feature::stop);
        }
    }

    /** Looks up the server's resources that the calling thread can see, and returns whether all are known now. */
    public boolean lookUpResources() {
        return platform.resolve();
    }

    private void startWithoutStartup() {
        try {
            if (!startup.await(STARTUP_WAIT.toMillis(), MILLISECONDS)) {
                synchronized (this) {
                    // The deployment is over and cannot fail any more, so problems go to the log and to health.
                    waitedForDatabase = true;
                    start();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Throws if one of them cannot be looked up. */
    private void requireResources() {
        stores.named().forEach(store -> platform.dataSource(store.id().name()));
        platform.scheduler();
        platform.threads();
    }

    private List<String> databaseProblems() {
        if (waitedForDatabase) {
            return List.of();
        }
        waitedForDatabase = true;
        long deadline = System.nanoTime() + DEPLOYMENT_WAIT.toNanos();
        // They all start at once, so that one which hangs does not use up the others' time.
        List<Supplier<Optional<String>>> problems = stores.named().stream()
                .map(store -> store.preparation.problemBy(deadline))
                .toList();
        return problems.stream().flatMap(problem -> problem.get().stream()).toList();
    }

    private void tick() {
        shared.workers().replaceSpare();
        stores.relay.tick();
        if (schemaCreator != SchemaCreator.LATE_SINGLETON || !platform.isStarting()) {
            stores.named().forEach(store -> store.preparation.retryIfDue());
            deliverOnceModulesRun();
        }
        if (!platform.isStarting()) {
            stores.tenants.tick();
        }
    }

    private void deliverOnceModulesRun() {
        if (!platform.isStarting()) {
            stores.named().forEach(StoreRuntime::startDeliveringIfPrepared);
            stores.joinIfIntroduced();
        }
    }
}
