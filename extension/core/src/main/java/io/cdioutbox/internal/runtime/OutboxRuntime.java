package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.INFO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.relay.Relay;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts the relay once the application and its database are both ready, and stops it. Any thread may call it. */
public final class OutboxRuntime {
    private static final System.Logger LOG = System.getLogger(OutboxRuntime.class.getName());

    /** How long a deployment waits for the database, to report a bad schema. After that it goes on without. */
    private static final Duration DEPLOYMENT_WAIT = Duration.ofSeconds(5);

    private static final Duration CALLER_WAIT = Duration.ofSeconds(30);
    private static final Duration STARTUP_WAIT = Duration.ofSeconds(5);
    private static final Duration GRACE = Duration.ofSeconds(5);
    private static final int QUEUES_LOGGED = 20;

    private final Platform platform;
    private final Database database;
    private final Relay relay;
    private final Workers workers;
    private final Set<String> queues;
    private final Runnable release;
    private final DatabasePreparation preparation;
    private final Ticker ticker;
    private final CountDownLatch startup = new CountDownLatch(1);
    private volatile TableMaker tableMaker = TableMaker.OUTBOX;
    private volatile @Nullable String failedStart;
    private boolean waited;
    private boolean started;
    private boolean stopped;
    private volatile boolean relayStarted;

    /** The last that may make the tables. They are not looked for before its turn, unless the application needs them. */
    public enum TableMaker {
        OUTBOX,
        /** Code that has run by the end of {@code Startup}. */
        START_UP,
        /** A singleton that the server starts after {@code Startup}, the last event that can fail a deployment. */
        LATE_SINGLETON
    }

    public OutboxRuntime(
            Platform platform, Database database, Relay relay, Workers workers, Set<String> queues, Runnable release) {
        this.platform = platform;
        this.database = database;
        this.relay = relay;
        this.workers = workers;
        this.queues = queues;
        this.release = release;
        preparation = new DatabasePreparation(database, relay, platform);
        ticker = new Ticker(platform, this::tick, relay::setSuspended);
    }

    /** Prepares the database if it is time and the server's services can be reached, and returns what to mend. */
    public synchronized List<String> validate(TableMaker maker) {
        tableMaker = maker;
        return resolve() && maker == TableMaker.OUTBOX ? firstProblems() : List.of();
    }

    public synchronized void start() {
        if (started || stopped) {
            return;
        }
        if (tableMaker == TableMaker.START_UP && platform.isStartingAnEar()) {
            // The singleton may be in another WAR, whose beans this CDI container does not see.
            tableMaker = TableMaker.LATE_SINGLETON;
        }
        List<String> problems = resolve() && tableMaker != TableMaker.LATE_SINGLETON ? firstProblems() : List.of();
        if (!problems.isEmpty()) {
            failedStart = "The outbox cannot start: " + String.join(" ", problems);
            throw new DeploymentException(failedStart);
        }
        requireServices();
        workers.start();
        ticker.start();
        started = true;
        startRelayOnceModulesRun();
    }

    /**
     * Called when the application's context is ready, which CDI follows with {@code Startup} at once. Some containers
     * never fire that, so unless {@link #startupBegins} soon, the outbox starts without it.
     */
    public void expectStartup() {
        if (!platform.surelyFiresStartup() && startup.getCount() > 0) {
            requireServices();
            platform.threads().newThread(this::startWithoutStartup).start();
        }
    }

    public void startupBegins() {
        startup.countDown();
    }

    /** Throws if the database cannot be used now. */
    public void awaitDatabase() {
        if (!preparation.isDone()) {
            // A server may go on serving an application whose start has failed, and nothing would deliver its events.
            if (failedStart != null) {
                throw new IllegalStateException(failedStart + " Then deploy the application again.");
            }
            resolve();
            preparation.await(CALLER_WAIT);
        }
    }

    /** For a caller who needs the relay, and may have come before the {@code Startup} event or the next tick. */
    public void awaitRelay() {
        if (!relayStarted) {
            if (platform.isStartingAnEar()) {
                throw new IllegalStateException("dispatch was called while the EAR is starting, and on Payara no"
                        + " handler can run until it has started. Leave it out of start-up code: what is fired there"
                        + " is delivered after the start.");
            }
            awaitDatabase();
            start();
            startRelayIfReady();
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
        try {
            if (relayStarted) {
                relay.stop(GRACE);
            } else {
                relay.beginToStop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            ticker.close();
            workers.close();
            release.run();
        }
    }

    /** Looks up what the calling thread can see of the server, and tells whether all is there. */
    public boolean resolve() {
        return platform.resolve();
    }

    private void startWithoutStartup() {
        try {
            if (!startup.await(STARTUP_WAIT.toMillis(), MILLISECONDS)) {
                synchronized (this) {
                    // No deployment is left to fail, so problems go to the log and to health.
                    waited = true;
                    start();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** What cannot be looked up fails the deployment. */
    private void requireServices() {
        platform.dataSource();
        platform.scheduler();
        platform.threads();
    }

    private List<String> firstProblems() {
        if (waited) {
            return List.of();
        }
        waited = true;
        return preparation.problemsWithin(DEPLOYMENT_WAIT);
    }

    private void tick() {
        workers.replaceSpare();
        if (relayStarted) {
            relay.tick();
        } else if (tableMaker != TableMaker.LATE_SINGLETON || !platform.isStarting()) {
            preparation.retryIfDue();
            startRelayOnceModulesRun();
        }
    }

    private void startRelayOnceModulesRun() {
        if (!platform.isStarting()) {
            startRelayIfReady();
        }
    }

    private synchronized void startRelayIfReady() {
        if (relayStarted || stopped || !preparation.isDone()) {
            return;
        }
        relay.start();
        relayStarted = true;
        String names = queues.stream().limit(QUEUES_LOGGED).collect(Collectors.joining(", "));
        LOG.log(INFO, () -> "The outbox runs on %s (%s), with the queues [%s%s]"
                .formatted(
                        platform.dataSourceName(),
                        database.describe(),
                        names,
                        queues.size() > QUEUES_LOGGED ? ", ..." : ""));
    }
}
