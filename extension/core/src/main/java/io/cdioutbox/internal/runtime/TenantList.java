package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.Tenants;
import io.cdioutbox.internal.failure.Causes;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls {@link Tenants#all}, and passes the valid names on. The call never runs on a caller's thread, whose transaction
 * may be on another database. Any thread may call it.
 */
final class TenantList {
    private static final System.Logger LOG = System.getLogger(TenantList.class.getName());
    private static final long INTERVAL = SECONDS.toNanos(5);
    private static final long INTERVAL_WHEN_EXPECTING = MILLISECONDS.toNanos(500);
    private static final long FIRST_TIMEOUT = SECONDS.toNanos(10);
    private static final Duration CALLER_WAIT = Duration.ofSeconds(30);
    private static final int LONGEST_NAME = 200;

    private final SharedServices shared;
    private final Consumer<Set<String>> receiver;
    /** Guards {@link #latestEnded}. The tick must not wait for the receiver, so this is not the object's own lock. */
    private final Object ending = new Object();

    private @Nullable FutureTask<?> listing;
    private long begun;
    private long begunAt = System.nanoTime() - INTERVAL;
    private long timeout = FIRST_TIMEOUT;
    private volatile long latestEnded;
    private volatile boolean expecting;
    private volatile @Nullable String problem;

    TenantList(SharedServices shared, Consumer<Set<String>> receiver) {
        this.shared = shared;
        this.receiver = receiver;
    }

    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** Has the next list read sooner. */
    void expectChange() {
        expecting = true;
    }

    /** It never blocks. */
    synchronized void readIfDue() {
        if (System.nanoTime() - begunAt >= (expecting ? INTERVAL_WHEN_EXPECTING : INTERVAL)) {
            var unused = start(shared.workers());
        }
    }

    /** Waits only if nothing is known yet: neither a list, nor a problem. */
    void awaitFirst() {
        if (latestEnded == 0 && problem == null) {
            try {
                await();
            } catch (IllegalStateException reportedAsProblem) {
                // The caller goes on with no tenants, as a later one would.
            }
        }
    }

    /** Waits for the listing that is under way, or for a new one. The workers may not have started yet. */
    void await() {
        shared.platform().resolve();
        try {
            start(work -> shared.platform().threads().newThread(work).start()).get(CALLER_WAIT.toSeconds(), SECONDS);
        } catch (ExecutionException e) {
            throw new IllegalStateException("Tenants.all() failed", e.getCause());
        } catch (TimeoutException e) {
            throw new IllegalStateException("Tenants.all() has not returned for " + CALLER_WAIT.toSeconds() + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for Tenants.all()", e);
        }
    }

    /**
     * Returns the listing that is under way, or starts one. One that hangs is abandoned, and the timeout doubles, so that
     * such threads stay few.
     */
    private synchronized FutureTask<?> start(Executor executor) {
        if (listing == null || listing.isDone()) {
            timeout = FIRST_TIMEOUT;
        } else if (System.nanoTime() - begunAt < timeout) {
            return listing;
        } else {
            timeout *= 2;
            report("Tenants.all() does not return, so the last list of tenants stays in force.", "");
        }
        long number = ++begun;
        var next = new FutureTask<>(() -> read(number), true);
        executor.execute(next);
        listing = next;
        begunAt = System.nanoTime();
        expecting = false;
        return next;
    }

    private void read(long number) {
        try {
            var names = new HashSet<String>();
            Tenants tenants = shared.tenants().orElseThrow();
            shared.inRequest().execute(() -> shared.transactions().leavingNoneOpen(() -> names.addAll(tenants.all())));
            endIfLatest(number, () -> accept(names));
        } catch (RuntimeException | Error e) {
            endIfLatest(
                    number,
                    () -> report("Tenants.all() fails, so the last list of tenants stays in force.", Causes.forLog(e)));
            throw e;
        }
    }

    /** An abandoned listing may end after a later one, and must not undo it. */
    private void endIfLatest(long number, Runnable end) {
        synchronized (ending) {
            if (number > latestEnded) {
                end.run();
                latestEnded = number;
            }
        }
    }

    private void accept(Set<String> names) {
        boolean hadInvalid = names.removeIf(name -> !isValid(name));
        receiver.accept(names);
        if (hadInvalid) {
            report(
                    "Tenants.all() lists a name that is left out. A name has 1 to " + LONGEST_NAME
                            + " characters, and no control character.",
                    "");
        } else {
            problem = null;
        }
    }

    private static boolean isValid(@Nullable String name) {
        return name != null
                && !name.isEmpty()
                && name.length() <= LONGEST_NAME
                && name.chars().noneMatch(Character::isISOControl);
    }

    private void report(String sentence, String cause) {
        if (!sentence.equals(problem)) {
            LOG.log(WARNING, () -> sentence + cause);
        }
        problem = sentence;
    }
}
