package io.cdioutbox.internal.aggregate;

import static jakarta.interceptor.Interceptor.Priority.PLATFORM_AFTER;

import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.transaction.StoreScope;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import org.jspecify.annotations.Nullable;

/** Holds one application's {@link AggregateTracker}, so that its persistence units can find it. */
public class AggregateExtension implements Extension, Feature {
    private volatile boolean hasTransactionalObservers;
    private volatile @Nullable AggregateTracker tracker;

    void findTransactionalObserver(@Observes @Priority(PLATFORM_AFTER) ProcessObserverMethod<?, ?> event) {
        ObserverDeclaration.of(event)
                .filter(observer -> observer.original().getTransactionPhase() != TransactionPhase.IN_PROGRESS)
                .filter(observer -> !observer.has(Durable.class) && !observer.has(Inline.class))
                .ifPresent(observer -> hasTransactionalObservers = true);
    }

    /** Called once, when the deployment is validated. */
    public Feature configure(
            Platform platform, StoreScope scope, ContextPropagation contexts, boolean hasTenants, BeanManager beans) {
        tracker = new AggregateTracker(
                platform, new UnitStores(platform, scope, contexts, hasTenants), beans, hasTransactionalObservers);
        return this;
    }

    /** Fires the events that the transaction's flushes have found so far, and returns whether there were any. */
    public boolean fireRaised() {
        return tracker().fireRaised();
    }

    AggregateTracker tracker() {
        AggregateTracker current = tracker;
        if (current == null) {
            throw new IllegalStateException(
                    "The application is not deployed yet: use its aggregates from its Startup event on.");
        }
        return current;
    }
}
