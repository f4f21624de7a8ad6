package io.cdioutbox.internal.context;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.transaction.StoreScope;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Captures a thread's context as headers, and restores it in a request context around application code. */
public final class ContextPropagation {
    private static final System.Logger LOG = System.getLogger(ContextPropagation.class.getName());

    private static final ThreadLocal<String> OVERRIDE = new ThreadLocal<>();

    private final List<ContextPropagator> propagators;
    private final StoreScope stores;
    private final BeanManager beans;
    private final Bean<?> controllers;

    /** Controllers are reused, since creating one takes longer than a quick handler does. */
    private final Deque<RequestContextController> spareControllers = new ConcurrentLinkedDeque<>();

    public ContextPropagation(List<ContextPropagator> propagators, StoreScope stores, BeanManager beans) {
        this.stores = stores;
        this.propagators = propagators;
        this.beans = beans;
        this.controllers = beans.resolve(beans.getBeans(RequestContextController.class));
    }

    public List<ContextPropagator> propagators() {
        return propagators;
    }

    /** Runs work during which {@link #capture} returns this stored context instead of the thread's own. */
    public void capturing(String context, Runnable work) {
        String outer = OVERRIDE.get();
        OVERRIDE.set(context);
        try {
            work.run();
        } finally {
            OVERRIDE.set(outer);
        }
    }

    /** The calling thread's context, as it is stored. */
    public String capture() {
        if (propagators.isEmpty()) {
            return "";
        }
        String override = OVERRIDE.get();
        if (override != null) {
            return override;
        }
        var headers = new HashMap<String, String>();
        Map<String, String> informing = Map.of();
        for (ContextPropagator propagator : propagators) {
            if (propagator.onlyInforms()) {
                informing = new HashMap<>(informing);
                addTo(informing, propagator.capture());
            } else {
                addTo(headers, propagator.capture());
            }
        }
        String stored = Headers.write(headers, informing);
        addTo(headers, informing);
        if (stored.length() > Headers.MAX_LENGTH || !Headers.read(stored).equals(headers)) {
            throw new IllegalArgumentException("The headers " + headers.keySet() + " take " + stored.length()
                    + " characters when URL-encoded. They must be well-formed Unicode, and take at most "
                    + Headers.MAX_LENGTH + ". Put anything else in the event.");
        }
        return stored;
    }

    private static void addTo(Map<String, String> headers, Map<String, String> captured) {
        captured.forEach((name, value) -> {
            String other = value == null ? null : headers.put(name, value);
            if (other != null && !other.equals(value)) {
                throw new IllegalStateException("Two ContextPropagators give the header \"" + name
                        + "\" different values. Give each names of its own.");
            }
        });
    }

    /** Wraps work for another thread, where it runs in a request context with what the calling thread propagates. */
    public Runnable carry(Runnable work) {
        String captured = capture();
        StoreId store = stores.current();
        return () -> stores.runFor(store, () -> inRequest(() -> Headers.read(captured), work));
    }

    /** Returns what later runs work under the tenant that is current now. That needs a request context. */
    public Executor keepTenant() {
        return stores.currentTenantIfKnown()
                .<Executor>map(tenant -> work -> stores.runFor(tenant, () -> underTenant(work)))
                .orElse(Runnable::run);
    }

    /** Runs work under a tenant, whichever one is current, in the calling thread's request context or a new one. */
    public void asTenant(StoreId tenant, Runnable work) {
        inRequest(() -> stores.runFor(tenant, () -> underTenant(work)));
    }

    /** Runs work under the tenant for whose store this thread is working, if any. A request must be active. */
    public void underTenant(Runnable work) {
        ContextPropagator.Restored tenant = stores.ensureTenant();
        try {
            work.run();
        } finally {
            closeQuietly(tenant);
        }
    }

    /** Runs work in the calling thread's request context, or else in a new one. */
    public void inRequest(Runnable work) {
        RequestContextController request = Objects.requireNonNullElseGet(
                spareControllers.poll(), () -> Beans.reference(controllers, RequestContextController.class, beans));
        boolean activated = request.activate();
        try {
            work.run();
        } finally {
            if (activated) {
                closeQuietly(request::deactivate);
            }
            spareControllers.push(request);
        }
    }

    public void inRequest(Supplier<Map<String, String>> headers, Runnable work) {
        inRequest(propagators.isEmpty() && !stores.entered().tenant() ? work : () -> restored(headers.get(), work));
    }

    private void restored(Map<String, String> headers, Runnable work) {
        var restored = new ArrayDeque<ContextPropagator.Restored>();
        try {
            restored.push(stores.enterTenant());
            propagators.forEach(propagator -> restored.push(propagator.restore(headers)));
            // A propagator may carry a tenant too, and have restored the caller who fired into another tenant's store.
            restored.push(stores.ensureTenant());
            work.run();
        } finally {
            restored.forEach(ContextPropagation::closeQuietly);
        }
    }

    /**
     * Runs work that only logs, in a request context with each part of the context that can be restored. If the tenant
     * cannot be entered, only the propagators that inform are called: the others may rely on it.
     */
    public void asFarAsRestored(Map<String, String> headers, Runnable work) {
        if (propagators.isEmpty() && !stores.entered().tenant()) {
            work.run();
            return;
        }
        inRequest(() -> {
            var restored = new ArrayDeque<ContextPropagator.Restored>();
            try {
                boolean entered = tryToRestore(stores::enterTenant, restored);
                for (ContextPropagator propagator : propagators) {
                    if (entered || propagator.onlyInforms()) {
                        tryToRestore(() -> propagator.restore(headers), restored);
                    }
                }
                if (entered) {
                    tryToRestore(stores::ensureTenant, restored);
                }
                work.run();
            } finally {
                restored.forEach(ContextPropagation::closeQuietly);
            }
        });
    }

    /** A failure is not logged here: it has failed the attempt too, and is what the work logs. */
    private static boolean tryToRestore(
            Supplier<ContextPropagator.Restored> part, Deque<ContextPropagator.Restored> restored) {
        try {
            restored.push(part.get());
            return true;
        } catch (Throwable e) {
            return false;
        }
    }

    /** The work may have committed by now, so a failure to close must not look like a failure of the work. */
    private static void closeQuietly(ContextPropagator.Restored context) {
        try {
            context.close();
        } catch (RuntimeException e) {
            LOG.log(WARNING, "A context could not be closed after a delivery:" + Causes.forLog(e));
        }
    }
}
