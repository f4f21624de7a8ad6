package io.cdioutbox.internal.aggregate;

import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The events of the entities that one transaction has saved. They are fired before it completes and outside any flush,
 * so that observers may use the entity manager. The transaction's thread owns it, but a time-out ends it on another.
 */
final class TransactionEvents {
    private static final int MAX_ROUNDS = 100;

    private final TransactionSynchronizationRegistry registry;
    private final BeanManager beans;
    private final boolean hasTransactionalObservers;
    private final Set<ProviderSession> contexts = new LinkedHashSet<>();
    private final List<Claim> unfired = new ArrayList<>();
    private final List<Object> removed = new ArrayList<>();
    private final Queue<Claim> unsettled = new ConcurrentLinkedQueue<>();
    private final Callback early = new Callback();
    private final Callback interposed = new Callback();
    private boolean due;
    private boolean tooLateForTransactionalObservers;

    private record Claim(RaisedEvent raised, Object entity) {}

    TransactionEvents(
            TransactionSynchronizationRegistry registry, BeanManager beans, boolean hasTransactionalObservers) {
        this.registry = registry;
        this.beans = beans;
        this.hasTransactionalObservers = hasTransactionalObservers;
    }

    void join(ProviderSession context) {
        if (contexts.add(context)) {
            schedule(context);
        }
    }

    void add(Object entity, ProviderSession context) {
        contexts.add(context);
        schedule(context);
        claimEventsOf(entity);
    }

    /** Adds the events that a removed entity will have when the provider has run its callbacks. */
    void addLater(Object entity, ProviderSession context) {
        add(entity, context);
        removed.add(entity);
    }

    private void claimEventsOf(Object entity) {
        for (RaisedEvent raised : EventsField.take(entity)) {
            if (raised.claim(this, entity)) {
                var claim = new Claim(raised, entity);
                unfired.add(claim);
                unsettled.add(claim);
            }
        }
    }

    private boolean hasUnfired() {
        removed.forEach(this::claimEventsOf);
        removed.clear();
        return !unfired.isEmpty();
    }

    /** A callback that has run is registered anew, since the provider's own flush may come after it. */
    private void schedule(ProviderSession context) {
        due = true;
        if (!interposed.registered) {
            registry.registerInterposedSynchronization(interposed);
            interposed.registered = true;
        }
        if (hasTransactionalObservers && !early.registered) {
            early.registered = true;
            registerEarly(context);
        }
    }

    /**
     * CDI serves a transactional observer by an ordinary synchronization, which Narayana refuses once the interposed
     * ones have begun. So where the application has such observers, an ordinary one fires the events.
     */
    private void registerEarly(ProviderSession context) {
        try {
            context.transaction().registerSynchronization(early);
        } catch (IllegalStateException | RollbackException | SystemException e) {
            tooLateForTransactionalObservers = true;
        }
    }

    /** Fires what is saved, then saves what the observers have changed, until they raise nothing more. */
    void fireAll() {
        Event<Object> events = beans.getEvent();
        for (int round = 1; hasUnfired() && !registry.getRollbackOnly(); round++) {
            List<Claim> claims =
                    unfired.stream().sorted(Comparator.comparing(Claim::raised)).toList();
            unfired.clear();
            if (round > MAX_ROUNDS) {
                throw new IllegalStateException(
                        claims.get(0).entity().getClass().getName() + " still raises events"
                                + " after " + MAX_ROUNDS
                                + " rounds of firing and saving. Break the cycle between it and its"
                                + " observers or callbacks, or make one of the observers @Durable.");
            }
            for (Claim claim : claims) {
                Object event = claim.raised().eventOf(claim.entity());
                refuseIfTooLate(event);
                events.fire(event);
            }
            flush();
        }
        due = false;
    }

    private void refuseIfTooLate(Object event) {
        if (tooLateForTransactionalObservers
                && beans.resolveObserverMethods(event).stream()
                        .anyMatch(observer -> observer.getTransactionPhase() != TransactionPhase.IN_PROGRESS)) {
            throw new IllegalStateException(event.getClass().getName() + " was found only in the commit's own flush,"
                    + " too late for its plain transactional observers. Call EntityManager.flush() before the commit,"
                    + " or make those observers @Inline or @Durable.");
        }
    }

    private void flush() {
        if (!registry.getRollbackOnly()) {
            List.copyOf(contexts).forEach(ProviderSession::flush);
        }
    }

    private final class Callback implements Synchronization {
        private boolean registered;

        @Override
        public void beforeCompletion() {
            try {
                if (due) {
                    flush();
                    fireAll();
                }
            } catch (RuntimeException | Error e) {
                registry.setRollbackOnly();
                throw e;
            } finally {
                registered = false;
            }
        }

        /** After a rollback the entities have their events again, for the next attempt to save them. */
        @Override
        public void afterCompletion(int status) {
            boolean committed = status == Status.STATUS_COMMITTED;
            for (Claim claim; (claim = unsettled.poll()) != null; ) {
                claim.raised().settle(committed);
                if (!committed) {
                    EventsField.give(claim.entity(), List.of(claim.raised()));
                }
            }
        }
    }
}
