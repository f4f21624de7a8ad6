package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.store.StoreException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the schema and tells the other nodes of this one's handlers, retrying for as long as the database is
 * unreachable. Each try has a thread of its own, so it runs in no caller's transaction, and no caller has to wait for a
 * connection that hangs. Any thread may call it.
 */
final class DatabasePreparation {
    private static final System.Logger LOG = System.getLogger(DatabasePreparation.class.getName());
    private static final long RETRY_INTERVAL = SECONDS.toNanos(1);
    private static final long TENANT_RETRY_INTERVAL = SECONDS.toNanos(5);
    private static final Duration CALLER_WAIT = Duration.ofSeconds(30);
    private static final Duration HANDSHAKE_WAIT = Duration.ofSeconds(3);
    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(15);

    private final StoreSource source;
    private final Runnable steps;
    private final Supplier<Set<String>> awaitedNodes;
    private final Platform platform;
    private @Nullable Try latest;
    private long triedAt = System.nanoTime() - TENANT_RETRY_INTERVAL;
    private Duration timeout = FIRST_TIMEOUT;
    private volatile StoreException.@Nullable Kind logged;
    private volatile @Nullable String refusal;
    private volatile boolean done;

    private record Try(Thread thread, FutureTask<?> outcome) {
        /** A server may end a managed thread without running its task. */
        boolean isOver() {
            return outcome.isDone() || !thread.isAlive();
        }
    }

    /** {@code steps} makes one try, and {@code awaitedNodes} gives the nodes for which that is waiting. */
    DatabasePreparation(StoreSource source, Platform platform, Runnable steps, Supplier<Set<String>> awaitedNodes) {
        this.source = source;
        this.steps = steps;
        this.awaitedNodes = awaitedNodes;
        this.platform = platform;
    }

    boolean isDone() {
        return done;
    }

    /** Whether {@link #retryIfDue} would start a try. */
    synchronized boolean isDue() {
        long interval = source.id().tenant() ? TENANT_RETRY_INTERVAL : RETRY_INTERVAL;
        return !done && System.nanoTime() - triedAt >= interval && !isWorthWaitingFor();
    }

    synchronized void retryIfDue() {
        if (isDue()) {
            currentTry();
        }
    }

    /** Whether a try began lately and is still running, so that it is likely to be using the processor. */
    synchronized boolean isBusy() {
        return isTrying() && System.nanoTime() - triedAt < RETRY_INTERVAL;
    }

    /** When the latest try began, as {@link System#nanoTime}. */
    synchronized long triedAt() {
        return triedAt;
    }

    /**
     * Waits for one try, and for as long as that waits for other nodes. It goes on if the database is unreachable. The
     * limit counts from the try's start, so that a try which hangs does not delay each of many tenants.
     */
    void awaitHandshake() {
        long deadline = (isTrying() ? triedAt() : System.nanoTime()) + HANDSHAKE_WAIT.toNanos();
        while (tryUntil(deadline).get().isPresent()
                && !awaitedNodes.get().isEmpty()
                && isTrying()
                && !Thread.currentThread().isInterrupted()) {
            LOG.log(DEBUG, "Another store waits for the nodes {0} too", awaitedNodes.get());
            deadline = System.nanoTime() + HANDSHAKE_WAIT.toNanos();
        }
    }

    /**
     * Starts a try. The result waits until the deadline for a configuration problem. An unreachable database is not such
     * a problem.
     */
    Supplier<Optional<String>> problemBy(long deadline) {
        Supplier<Optional<Throwable>> outcome = tryUntil(deadline);
        return () -> outcome.get()
                .filter(failure -> kindOf(failure) == StoreException.Kind.MISCONFIGURED)
                .map(failure -> source.name() + ": " + failure.getMessage());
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
        Optional<Throwable> failure =
                tryUntil(System.nanoTime() + CALLER_WAIT.toNanos()).get();
        if (failure.isPresent()
                && failure.get() instanceof TimeoutException
                && !awaitedNodes.get().isEmpty()) {
            throw new IllegalStateException(
                    "This version has moved a handler to another queue, and cannot fire until the"
                            + " older nodes " + awaitedNodes.get()
                            + " know of that. Wait for their leases to be renewed, or"
                            + " stop them.");
        }
        if (failure.isPresent()) {
            throw new IllegalStateException(
                    "The outbox cannot use " + source.name() + " yet: " + failure.get(), failure.get());
        }
    }

    /**
     * Starts or joins a try, and returns what waits for its failure. That tries again after a joined try has failed, which
     * may have looked for the tables just before the caller created them.
     */
    private Supplier<Optional<Throwable>> tryUntil(long deadline) {
        if (done) {
            return Optional::empty;
        }
        boolean joined = isTrying();
        Try first = currentTry();
        return () -> failureOf(first, deadline)
                .flatMap(failure -> joined && kindOf(failure) == StoreException.Kind.MISCONFIGURED
                        ? failureOf(currentTry(), deadline)
                        : Optional.of(failure));
    }

    private Optional<Throwable> failureOf(Try current, long deadline) {
        try {
            if (!done) {
                current.outcome().get(deadline - System.nanoTime(), NANOSECONDS);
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

    private synchronized boolean isWorthWaitingFor() {
        return isTrying()
                && (System.nanoTime() - triedAt < timeout.toNanos()
                        || !awaitedNodes.get().isEmpty());
    }

    /**
     * Returns the running try, or starts one. A try that hangs is abandoned without an interrupt, since it may be
     * migrating, or writing to an embedded database's file. The timeout then doubles, so that such threads stay few.
     */
    private synchronized Try currentTry() {
        if (latest != null && (done || isWorthWaitingFor())) {
            return latest;
        }
        if (isTrying()) {
            long seconds = timeout.toSeconds();
            timeout = timeout.multipliedBy(2);
            LOG.log(WARNING, () -> "The outbox has waited %d seconds for %s, and tries on another connection."
                    .formatted(seconds, source.name()));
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
            steps.run();
            done = true;
        } catch (RuntimeException | Error e) {
            StoreException.Kind kind = kindOf(e);
            if (kind != logged && !done) {
                logged = kind;
                LOG.log(WARNING, "The outbox cannot use " + source.name() + " yet:" + Causes.forLog(e));
            }
            throw e;
        }
    }

    private static StoreException.Kind kindOf(Throwable failure) {
        return failure instanceof StoreException store ? store.kind() : StoreException.Kind.REFUSED;
    }
}
