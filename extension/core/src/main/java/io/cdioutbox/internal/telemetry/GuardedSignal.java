package io.cdioutbox.internal.telemetry;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.failure.Causes;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Tracing or metrics, wrapped so that none of its exceptions escapes. It is opened at its first use, since a server
 * sets up an application's telemetry only after the deployment. Any thread may call it.
 */
final class GuardedSignal<T> {
    private static final System.Logger LOG = System.getLogger(GuardedSignal.class.getName());
    private static final long BETWEEN_TRIES = SECONDS.toNanos(10);

    private final String name;
    private final Supplier<Optional<T>> opener;
    private volatile Optional<T> opened = Optional.empty();
    private volatile boolean settled;
    private volatile long nextTry = System.nanoTime();
    private volatile boolean warned;

    /** The opener gives nothing if the signal is switched off. */
    GuardedSignal(String name, Supplier<Optional<T>> opener) {
        this.name = name;
        this.opener = opener;
    }

    void use(Consumer<T> action) {
        guard(() -> current().ifPresent(action));
    }

    /** Nothing if the signal is off, or the action throws. */
    <R> Optional<R> ask(Function<T, R> action) {
        try {
            return current().map(action);
        } catch (RuntimeException | Error e) {
            failed(e);
            return Optional.empty();
        }
    }

    void guard(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            failed(e);
        }
    }

    /** Switches the signal off for good. */
    synchronized void close(Consumer<T> closer) {
        settled = true;
        use(closer);
        opened = Optional.empty();
    }

    private Optional<T> current() {
        if (!settled && System.nanoTime() - nextTry >= 0) {
            open();
        }
        return opened;
    }

    private synchronized void open() {
        if (settled || System.nanoTime() - nextTry < 0) {
            return;
        }
        try {
            opened = opener.get();
            settled = true;
        } catch (NoClassDefFoundError e) {
            // MicroProfile Telemetry 1 shows an application the tracing API alone.
            settled = true;
            LOG.log(DEBUG, "The server does not offer the API for " + name, e);
        } finally {
            nextTry = System.nanoTime() + BETWEEN_TRIES;
        }
    }

    private void failed(Throwable cause) {
        System.Logger.Level level = warned ? DEBUG : WARNING;
        warned = true;
        LOG.log(level, () -> "The outbox's " + name + " failed. Events are not affected:" + Causes.forLog(cause));
    }
}
