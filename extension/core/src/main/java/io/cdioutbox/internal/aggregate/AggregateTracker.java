package io.cdioutbox.internal.aggregate;

import io.cdioutbox.internal.platform.Platform;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the JPA providers tell one application about its entities. Any thread may call it. */
final class AggregateTracker {
    private final Platform platform;
    private final BeanManager beans;
    private final boolean hasTransactionalObservers;

    AggregateTracker(Platform platform, BeanManager beans, boolean hasTransactionalObservers) {
        this.platform = platform;
        this.beans = beans;
        this.hasTransactionalObservers = hasTransactionalObservers;
    }

    /** Drops the events of a state that the provider has overwritten, or has made itself with constructor and setters. */
    static void overwritten(Object entity) {
        EventsField.take(entity);
    }

    /**
     * Lets the managed copy fire the events of a merged entity. The original keeps them too, to be merged again if this
     * transaction fails.
     */
    static void merged(Object original, @Nullable Object idOfOriginal, Object copy) {
        List<RaisedEvent> events = EventsField.take(original).stream()
                .filter(event -> !event.isCommitted())
                .toList();
        EventsField.give(original, events);
        boolean lacksId = idOfOriginal == null || (idOfOriginal instanceof Number id && id.longValue() == 0);
        if (lacksId && events.stream().anyMatch(RaisedEvent::readsItsOrigin)) {
            Class<?> type = original.getClass();
            throw new IllegalStateException(type.getName() + " is new and has raised a Supplier, which would find no"
                    + " id: merge gives that to a copy. Save it with persist, or raise((" + type.getSimpleName()
                    + " saved) -> ...).");
        }
        EventsField.give(copy, events);
    }

    /** A persistence context is at work. Most transactions raise nothing, and are left alone if that is safe. */
    void used(ProviderSession context) {
        if (hasTransactionalObservers && context.usesJta() && status() == Status.STATUS_ACTIVE) {
            saves().join(context);
        }
    }

    /** An entity has been written or removed, or a flush has found it unchanged. */
    void saved(Object entity, ProviderSession context) {
        if (!EventsField.hasEvents(entity)) {
            return;
        }
        if (!context.usesJta() || status() == Status.STATUS_NO_TRANSACTION) {
            throw new IllegalStateException(entity.getClass().getName() + " has raised events, which are fired in the"
                    + " JTA transaction that saves it, but it is being saved outside one. Use a JTA persistence unit"
                    + " and @Transactional.");
        }
        if (status() == Status.STATUS_ACTIVE) {
            saves().add(entity, context);
        }
    }

    /** An entity has been deleted, and no flush will report what its own callback is about to raise. */
    void deleted(Object entity, ProviderSession context) {
        if (context.usesJta() && status() == Status.STATUS_ACTIVE) {
            saves().addLater(entity, context);
        }
    }

    /** This is the last moment at which a persistence context takes changes, such as those of observers. */
    void closing(ProviderSession context) {
        if (context.usesJta() && status() == Status.STATUS_ACTIVE) {
            context.flush();
            if (platform.transactionRegistry().getResource(this) instanceof TransactionEvents saves) {
                saves.fireAll();
            }
        }
    }

    private int status() {
        return platform.transactionRegistry().getTransactionStatus();
    }

    private TransactionEvents saves() {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getResource(this) instanceof TransactionEvents saves) {
            return saves;
        }
        var saves = new TransactionEvents(registry, beans, hasTransactionalObservers);
        registry.putResource(this, saves);
        return saves;
    }
}
