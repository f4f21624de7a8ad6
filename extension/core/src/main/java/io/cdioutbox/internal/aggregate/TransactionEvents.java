package io.cdioutbox.internal.aggregate;

import io.cdioutbox.internal.aggregate.UnitStores.Origin;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The events of the entities that one transaction has saved. They are fired before it completes and outside any flush,
 * so that observers may use the entity manager. Only the transaction's thread uses it, except that {@code
 * afterCompletion} runs on another thread after a timeout.
 */
final class TransactionEvents {
    private static final int MAX_ROUNDS = 100;

    private final TransactionSynchronizationRegistry registry;
    private final UnitStores stores;
    private final BeanManager beans;
    private final boolean hasTransactionalObservers;
    private final Set<ProviderSession> sessions = new LinkedHashSet<>();
    private final List<Claim> unfired = new ArrayList<>();
    private final List<Removed> removed = new ArrayList<>();
    private final WeakIdentityMap<Origin> origins = new WeakIdentityMap<>();
    private final Map<ProviderSession, Origin> latestOrigin = new HashMap<>();
    private final Queue<Claim> claimed = new ConcurrentLinkedQueue<>();
    private final Callback ordinary = new Callback();
    private final Callback interposed = new Callback();
    private boolean needsFiring;
    private boolean tooLateForTransactionalObservers;

    private record Claim(RaisedEvent raised, Object entity, Origin origin) {}

    private record Removed(Object entity, ProviderSession session) {}

    TransactionEvents(
            TransactionSynchronizationRegistry registry,
            UnitStores stores,
            BeanManager beans,
            boolean hasTransactionalObservers) {
        this.registry = registry;
        this.stores = stores;
        this.beans = beans;
        this.hasTransactionalObservers = hasTransactionalObservers;
    }

    void join(ProviderSession session) {
        if (sessions.add(session)) {
            schedule(session);
        }
    }

    /** The flush may come only with the commit, when the tenant that has loaded or saved an entity is no longer current. */
    void rememberOrigin(Object entity, ProviderSession session) {
        Origin origin = stores.current(session);
        latestOrigin.put(session, origin);
        if (EventsField.isAggregate(entity.getClass())) {
            origins.put(entity, origin);
        }
    }

    void add(Object entity, ProviderSession session) {
        sessions.add(session);
        schedule(session);
        claimEventsOf(entity, session);
    }

    /** Adds the events that a removed entity will have when the provider has run its callbacks. */
    void addLater(Object entity, ProviderSession session) {
        add(entity, session);
        removed.add(new Removed(entity, session));
    }

    private void claimEventsOf(Object entity, ProviderSession session) {
        Origin origin = origins.get(entity).orElseGet(() -> originOf(session));
        for (RaisedEvent raised : EventsField.take(entity)) {
            if (raised.claim(this, entity)) {
                var claim = new Claim(raised, entity, origin);
                unfired.add(claim);
                claimed.add(claim);
            }
        }
    }

    /** The origin of an entity that only a flush has found, by cascade. */
    private Origin originOf(ProviderSession session) {
        return Optional.ofNullable(latestOrigin.get(session)).orElseGet(() -> stores.current(session));
    }

    private boolean hasUnfired() {
        removed.forEach(gone -> claimEventsOf(gone.entity(), gone.session()));
        removed.clear();
        return !unfired.isEmpty();
    }

    /** Registers a callback again if it has already run, because the provider's own flush may come after it. */
    private void schedule(ProviderSession session) {
        needsFiring = true;
        if (!interposed.registered) {
            registry.registerInterposedSynchronization(interposed);
            interposed.registered = true;
        }
        if (hasTransactionalObservers && !ordinary.registered) {
            ordinary.registered = true;
            registerOrdinary(session);
        }
    }

    /**
     * CDI registers an ordinary synchronization for a transactional observer, and Narayana refuses those once the
     * interposed ones have begun. So if the application has such observers, an ordinary synchronization fires the
     * events.
     */
    private void registerOrdinary(ProviderSession session) {
        try {
            session.transaction().registerSynchronization(ordinary);
        } catch (IllegalStateException | RollbackException | SystemException e) {
            tooLateForTransactionalObservers = true;
        }
    }

    /** Fires the events, flushes what their observers have changed, and repeats until no new event is raised. */
    void fireAll() {
        // Liberty does not add this qualifier by itself.
        Event<Object> events = beans.getEvent().select(Default.Literal.INSTANCE);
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
                claim.origin().requireKnown();
                stores.runIn(claim.origin(), () -> {
                    Object event = claim.raised().eventOf(claim.entity());
                    refuseIfTooLate(event);
                    events.fire(event);
                });
            }
            flush();
        }
        needsFiring = false;
    }

    /** As {@link #fireAll}, but before the commit has begun. Returns whether there was anything to fire. */
    boolean fireEarly() {
        if (!hasUnfired() || registry.getRollbackOnly()) {
            return false;
        }
        fireAll();
        needsFiring = true;
        return true;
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
            List.copyOf(sessions).forEach(this::flush);
        }
    }

    /** EclipseLink reports an entity that a flush finds by cascade as if the application had persisted it just then. */
    void flush(ProviderSession session) {
        stores.runIn(latestOrigin.getOrDefault(session, Origin.NONE), session::flush);
    }

    private final class Callback implements Synchronization {
        private boolean registered;

        @Override
        public void beforeCompletion() {
            try {
                if (needsFiring) {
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

        /** After a rollback, returns the events to their entities, for the next attempt to save them. */
        @Override
        public void afterCompletion(int status) {
            boolean committed = status == Status.STATUS_COMMITTED;
            for (Claim claim; (claim = claimed.poll()) != null; ) {
                claim.raised().complete(committed);
                if (!committed) {
                    EventsField.addAll(claim.entity(), List.of(claim.raised()));
                }
            }
        }
    }
}
