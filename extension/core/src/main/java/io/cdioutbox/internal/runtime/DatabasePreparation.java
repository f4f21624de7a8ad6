package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gets the schema and the other nodes ready for this one's events, however long the database stays away. Each try has a
 * thread of its own, so that it runs in no caller's transaction and no caller has to outwait a hung connection. Any
 * thread may call it.
 */
final class DatabasePreparation {
    private static final System.Logger LOG = System.getLogger(DatabasePreparation.class.getName());
    private static final long BETWEEN_TRIES = SECONDS.toNanos(1);
    private static final Duration CALLER_WAIT = Duration.ofSeconds(30);
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(15);

    private final Database database;
    private final Relay relay;
    private final Platform platform;
    private @Nullable Try latest;
    private long triedAt = System.nanoTime() - BETWEEN_TRIES;
    private Duration patience = FIRST_PATIENCE;
    private volatile StoreException.@Nullable Kind logged;
    private volatile @Nullable String refusal;
    private volatile boolean done;

    private record Try(Thread thread, FutureTask<?> outcome) {
        /** A server may end a managed thread without running its task. */
        boolean isOver() {
            return outcome.isDone() || !thread.isAlive();
        }
    }

    DatabasePreparation(Database database, Relay relay, Platform platform) {
        this.database = database;
        this.relay = relay;
        this.platform = platform;
    }

    boolean isDone() {
        return done;
    }

    synchronized void retryIfDue() {
        if (!done && System.nanoTime() - triedAt >= BETWEEN_TRIES) {
            attempt();
        }
    }

    /** What someone must mend, as far as a try shows within the limit. A database that is away is no such problem. */
    List<String> problemsWithin(Duration limit) {
        return failureWithin(limit)
                .filter(failure -> kindOf(failure) == StoreException.Kind.MISCONFIGURED)
                .map(failure -> platform.dataSourceName() + ": " + failure.getMessage())
                .stream()
                .toList();
    }

    /** From now on {@link #await} throws with this message. */
    void refuseCallers(String message) {
        refusal = message;
    }

    /** Throws if the database cannot be used now. */
    void await() {
        if (done) {
            return;
        }
        if (refusal != null) {
            throw new IllegalStateException(refusal);
        }
        platform.resolve();
        Optional<Throwable> failure = failureWithin(CALLER_WAIT);
        if (failure.isPresent()
                && failure.get() instanceof TimeoutException
                && !relay.awaitedNodes().isEmpty()) {
            throw new IllegalStateException(
                    "This version has moved a handler to another queue, and cannot fire until the"
                            + " older nodes " + relay.awaitedNodes()
                            + " know of that. Wait for their leases to be renewed, or"
                            + " stop them.");
        }
        if (failure.isPresent()) {
            throw new IllegalStateException(
                    "The outbox cannot use " + platform.dataSourceName() + " yet: " + failure.get(), failure.get());
        }
    }

    /** A try that was under way may have looked for the tables just before the caller made them. */
    private Optional<Throwable> failureWithin(Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean joined = isTrying();
        return failureBy(deadline)
                .flatMap(failure -> joined && kindOf(failure) == StoreException.Kind.MISCONFIGURED
                        ? failureBy(deadline)
                        : Optional.of(failure));
    }

    private Optional<Throwable> failureBy(long deadline) {
        try {
            if (!done) {
                attempt().outcome().get(deadline - System.nanoTime(), NANOSECONDS);
            }
            return Optional.empty();
        } catch (ExecutionException e) {
            return Optional.ofNullable(e.getCause());
        } catch (TimeoutException e) {
            return Optional.of(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of(e);
        }
    }

    private synchronized boolean isTrying() {
        return latest != null && !latest.isOver();
    }

    /**
     * The try that is under way, or a new one. One that hangs is left behind, with no interrupt: it may be migrating, or
     * in an embedded database's file. The patience doubles, so that such threads stay few.
     */
    private synchronized Try attempt() {
        if (latest != null && !latest.isOver()) {
            if (System.nanoTime() - triedAt < patience.toNanos()
                    || !relay.awaitedNodes().isEmpty()) {
                return latest;
            }
            long seconds = patience.toSeconds();
            patience = patience.multipliedBy(2);
            LOG.log(WARNING, () -> "The outbox has waited %d seconds for %s, and tries on another connection."
                    .formatted(seconds, platform.dataSourceName()));
        }
        triedAt = System.nanoTime();
        var outcome = new FutureTask<>(this::prepare, true);
        var next = new Try(platform.threads().newThread(outcome), outcome);
        next.thread().start();
        latest = next;
        return next;
    }

    private void prepare() {
        try {
            database.prepare();
            platform.dataSourceFlaw().ifPresent(flaw -> {
                throw new StoreException(StoreException.Kind.MISCONFIGURED, flaw, null);
            });
            relay.introduce();
            done = true;
        } catch (RuntimeException | Error e) {
            StoreException.Kind kind = kindOf(e);
            if (kind != logged && !done) {
                logged = kind;
                LOG.log(WARNING, "The outbox cannot use " + platform.dataSourceName() + " yet:" + Causes.forLog(e));
            }
            throw e;
        }
    }

    private static StoreException.Kind kindOf(Throwable failure) {
        return failure instanceof StoreException store ? store.kind() : StoreException.Kind.REFUSED;
    }
}
