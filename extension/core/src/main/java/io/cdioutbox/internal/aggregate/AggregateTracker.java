package io.cdioutbox.internal.aggregate;

import io.cdioutbox.internal.platform.Platform;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives the JPA providers' reports about one application's entities, and passes the events of saved entities to
 * their transaction. It is thread-safe.
 */
final class AggregateTracker {
    private final Platform platform;
    private final UnitStores stores;
    private final BeanManager beans;
    private final boolean hasTransactionalObservers;

    AggregateTracker(Platform platform, UnitStores stores, BeanManager beans, boolean hasTransactionalObservers) {
        this.platform = platform;
        this.stores = stores;
        this.beans = beans;
        this.hasTransactionalObservers = hasTransactionalObservers;
    }

    /** Drops an entity's events, because the provider has overwritten its state or has constructed it itself. */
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
        EventsField.addAll(original, events);
        boolean lacksId = idOfOriginal == null || (idOfOriginal instanceof Number id && id.longValue() == 0);
        if (lacksId && events.stream().anyMatch(RaisedEvent::readsOriginal)) {
            Class<?> type = original.getClass();
            throw new IllegalStateException(type.getName() + " is new and has raised a Supplier, which would find no"
                    + " id: merge gives that to a copy. Save it with persist, or raise((" + type.getSimpleName()
                    + " saved) -> ...).");
        }
        EventsField.addAll(copy, events);
    }

    /**
     * A session has loaded, persisted or merged an entity. Most transactions raise nothing, so this registers for the
     * commit only if plain transactional observers need that to happen early.
     */
    void used(@Nullable Object entity, ProviderSession session) {
        if (stores.hasTenants() && entity != null && isInTransaction(session)) {
            transactionEvents().rememberOrigin(entity, session);
        }
        if (hasTransactionalObservers && isInTransaction(session)) {
            transactionEvents().join(session);
        }
    }

    /** An entity has been written or removed, or a flush has found it unchanged. */
    void saved(Object entity, ProviderSession session) {
        if (!EventsField.hasEvents(entity)) {
            return;
        }
        if (!session.usesJta() || status() == Status.STATUS_NO_TRANSACTION) {
            throw new IllegalStateException(entity.getClass().getName() + " has raised events, which are fired in the"
                    + " JTA transaction that saves it, but it is being saved outside one. Use a JTA persistence unit"
                    + " and @Transactional.");
        }
        if (status() == Status.STATUS_ACTIVE) {
            transactionEvents().add(entity, session);
        }
    }

    /** An entity has been deleted. Its own callback may still raise events, which no flush will report. */
    void deleted(Object entity, ProviderSession session) {
        if (isInTransaction(session)) {
            transactionEvents().addLater(entity, session);
        }
    }

    /** A session is about to commit. This is its last chance to save changes, such as those that observers make. */
    void closing(ProviderSession session) {
        if (isInTransaction(session)) {
            if (platform.transactionRegistry().getResource(this) instanceof TransactionEvents events) {
                events.flush(session);
            } else {
                session.flush();
            }
            if (platform.transactionRegistry().getResource(this) instanceof TransactionEvents events) {
                events.fireAll();
            }
        }
    }

    /** Fires the events that the transaction's flushes have found so far, and returns whether there were any. */
    boolean fireRaised() {
        return platform.transactionRegistry().getResource(this) instanceof TransactionEvents events
                && events.fireEarly();
    }

    private boolean isInTransaction(ProviderSession session) {
        return session.usesJta() && status() == Status.STATUS_ACTIVE;
    }

    private int status() {
        return platform.transactionRegistry().getTransactionStatus();
    }

    private TransactionEvents transactionEvents() {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getResource(this) instanceof TransactionEvents events) {
            return events;
        }
        var events = new TransactionEvents(registry, stores, beans, hasTransactionalObservers);
        registry.putResource(this, events);
        return events;
    }
}
