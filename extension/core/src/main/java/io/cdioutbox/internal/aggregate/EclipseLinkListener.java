package io.cdioutbox.internal.aggregate;

import io.cdioutbox.AggregateListener;
import io.cdioutbox.internal.jpa.EclipseLinkReflection;
import jakarta.persistence.spi.PersistenceUnitInfo;
import jakarta.transaction.Transaction;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports to {@link AggregateTracker} what the units of work of one EclipseLink persistence unit do. */
final class EclipseLinkListener {
    private static final String LISTENER_NAME = EclipseLinkListener.class.getName();

    /** {@code UnitOfWorkImpl.Birth}: the state in which a unit of work takes changes. */
    private static final Integer OPEN = 0;

    private final EclipseLinkReflection eclipseLink;
    private final Optional<ProviderSession.Unit> unit;
    private final Supplier<AggregateTracker> tracker;
    private final Class<?> jpaUnitOfWork;
    private final Object sessionListener;

    private EclipseLinkListener(EclipseLinkReflection eclipseLink, Object session, AggregateListener entityListener) {
        this.eclipseLink = eclipseLink;
        unit = unitOf(eclipseLink, session);
        tracker = JpaAggregateProvider.trackerOf(() -> entityListener);
        jpaUnitOfWork = eclipseLink.type("internal.sessions.RepeatableWriteUnitOfWork");
        sessionListener = eclipseLink.listener("sessions.SessionEventListener", LISTENER_NAME, this::onSessionEvent);
    }

    /**
     * Listens to the persistence units that map a class. EclipseLink loads no listener as a service, and passes no
     * session to an entity callback, so this takes the units from its list of running sessions.
     */
    static synchronized void install(ClassLoader provider, Class<?> entityClass) {
        var eclipseLink = new EclipseLinkReflection(provider);
        Object manager = eclipseLink.get(eclipseLink.type("sessions.factories.SessionManager"), "getManager");
        boolean found = false;
        for (Object session : ((Map<?, ?>) eclipseLink.get(manager, "getSessions")).values()) {
            var descriptors = (Map<?, ?>) eclipseLink.get(session, "getDescriptors");
            if (descriptors.containsKey(entityClass) && eclipseLink.is(session, "isConnected")) {
                install(eclipseLink, session, descriptors);
                found = true;
            }
        }
        if (!found) {
            throw new IllegalStateException(entityClass.getName() + " is an aggregate, but EclipseLink's SessionManager"
                    + " lists no persistence unit that maps it. Declare the unit in a persistence.xml.");
        }
    }

    private static void install(EclipseLinkReflection eclipseLink, Object session, Map<?, ?> descriptors) {
        Object sessionEvents = eclipseLink.get(session, "getEventManager");
        if (listenersOf(eclipseLink, sessionEvents).stream()
                .anyMatch(other -> LISTENER_NAME.equals(other.toString()))) {
            return;
        }
        EclipseLinkListener events = null;
        for (var descriptor : descriptors.entrySet()) {
            Object entityEvents = eclipseLink.get(descriptor.getValue(), "getEventManager");
            AggregateListener entityListener = EventsField.isAggregate((Class<?>) descriptor.getKey())
                    ? entityListenerOf(eclipseLink, entityEvents)
                    : null;
            if (entityListener != null) {
                if (events == null) {
                    events = new EclipseLinkListener(eclipseLink, session, entityListener);
                    eclipseLink.call(sessionEvents, "addListener", events.sessionListener);
                }
                // EclipseLink is iterating over this list, so the new listener also gets the current event.
                eclipseLink.call(
                        entityEvents,
                        "addEntityListenerEventListener",
                        eclipseLink.listener(
                                "descriptors.DescriptorEventListener", LISTENER_NAME, events::onEntityEvent));
            }
        }
    }

    private static Optional<ProviderSession.Unit> unitOf(EclipseLinkReflection eclipseLink, Object session) {
        Class<?> provider = eclipseLink.type("internal.jpa.EntityManagerFactoryProvider");
        return Optional.ofNullable(
                        eclipseLink.call(provider, "getEntityManagerSetupImpl", eclipseLink.get(session, "getName")))
                .map(setup -> (PersistenceUnitInfo) eclipseLink.call(setup, "getPersistenceUnitInfo"))
                .map(info -> new ProviderSession.Unit(info.getPersistenceUnitName(), info.getClassLoader()));
    }

    private static @Nullable AggregateListener entityListenerOf(
            EclipseLinkReflection eclipseLink, Object entityEvents) {
        Class<?> wrapper = eclipseLink.type("internal.jpa.metadata.listeners.EntityListener");
        for (Object listener : (List<?>) eclipseLink.get(entityEvents, "getEntityListenerEventListeners")) {
            if (wrapper.isInstance(listener)
                    && eclipseLink.get(listener, "getListener") instanceof AggregateListener found) {
                return found;
            }
        }
        return null;
    }

    private static Collection<?> listenersOf(EclipseLinkReflection eclipseLink, Object sessionEvents) {
        return (Collection<?>) eclipseLink.get(sessionEvents, "getListeners");
    }

    private void onSessionEvent(String name, Object event) {
        switch (name) {
            case "postFlushUnitOfWork" -> unitOfWork(event).ifPresent(this::flushed);
            case "postCalculateUnitOfWorkChangeSet" -> unitOfWork(event).ifPresent(this::flushedIfUnreported);
            case "preCommitUnitOfWork" ->
                unitOfWork(event).ifPresent(work -> tracker.get().closing(work));
            default -> {}
        }
    }

    private void flushed(UnitOfWork work) {
        work.managed().forEach(entity -> tracker.get().saved(entity, work));
    }

    private void flushedIfUnreported(UnitOfWork work) {
        if (!eclipseLink.reportsFlushes) {
            flushed(work);
        }
    }

    private void onEntityEvent(String name, Object event) {
        switch (name) {
            case "postBuild" -> AggregateTracker.overwritten(source(event));
            case "postClone" -> {
                // For the copy of a new entity, postClone comes after the merge has given it the events to keep.
                if (EventsField.hasEvents(source(event)) && !isCopyOfNewEntity(event)) {
                    AggregateTracker.overwritten(source(event));
                }
                unitOfWork(event).ifPresent(work -> used(source(event), work));
            }
            case "postRefresh" -> refreshed(event);
            case "prePersist" -> {
                if (EventsField.hasEvents(source(event)) && isCopyOfNewEntity(event)) {
                    AggregateTracker.overwritten(source(event));
                }
                unitOfWork(event).ifPresent(work -> used(source(event), work));
            }
            case "postMerge" -> merged(event);
            // The entity's own callbacks run after postInsert and postUpdate, and before postWrite.
            case "postInsert", "postUpdate", "postWrite", "preRemove" -> saved(event);
            case "postDelete" -> deleted(event);
            default -> {}
        }
    }

    private void saved(Object event) {
        unitOfWork(event).ifPresent(work -> tracker.get().saved(source(event), work));
    }

    private void deleted(Object event) {
        saved(event);
        if (!eclipseLink.reportsFlushes) {
            unitOfWork(event).ifPresent(work -> tracker.get().deleted(source(event), work));
        }
    }

    private boolean isCopyOfNewEntity(Object event) {
        return unitOfWork(event).filter(work -> work.hasCopied(source(event))).isPresent();
    }

    private void used(Object entity, UnitOfWork work) {
        // A unit of work that began before the listener was installed has not inherited it.
        Object events = eclipseLink.get(work.session(), "getEventManager");
        if (!listenersOf(eclipseLink, events).contains(sessionListener)) {
            eclipseLink.call(events, "addListener", sessionListener);
        }
        tracker.get().used(entity, work);
    }

    /** EclipseLink also reports a refresh when it takes a lock or loads a lazy attribute. */
    private void refreshed(Object event) {
        Object query = eclipseLink.call(event, "getQuery");
        if (query != null
                && eclipseLink.is(query, "shouldRefreshIdentityMapResult")
                && !eclipseLink.is(query, "isLockQuery")) {
            AggregateTracker.overwritten(source(event));
        }
    }

    /** EclipseLink also merges into its shared cache at a commit, and out of it for a refresh. */
    private void merged(Object event) {
        Object target = source(event);
        Object original = eclipseLink.get(event, "getOriginalObject");
        if (original == target || !(EventsField.hasEvents(original) || EventsField.hasEvents(target))) {
            return;
        }
        UnitOfWork work = unitOfWork(event).orElse(null);
        if (work == null || !eclipseLink.is(work.session(), "isObjectRegistered", target) || work.isCached(original)) {
            AggregateTracker.overwritten(target);
        } else {
            AggregateTracker.merged(original, work.idOf(original), target);
        }
    }

    private Object source(Object event) {
        return eclipseLink.get(event, "getSource");
    }

    private Optional<UnitOfWork> unitOfWork(Object event) {
        Object session = eclipseLink.get(event, "getSession");
        return jpaUnitOfWork.isInstance(session)
                ? Optional.of(new UnitOfWork(this, eclipseLink, session))
                : Optional.empty();
    }

    private record UnitOfWork(EclipseLinkListener events, EclipseLinkReflection eclipseLink, Object session)
            implements ProviderSession {
        Collection<?> managed() {
            return ((Map<?, ?>) eclipseLink.get(session, "getCloneMapping")).keySet();
        }

        @Nullable
        Object idOf(Object entity) {
            return eclipseLink.call(session, "getId", entity);
        }

        /** Whether a merge has created this entity as the copy of a new one. */
        boolean hasCopied(Object entity) {
            return ((Map<?, ?>) eclipseLink.get(session, "getNewObjectsCloneToMergeOriginal")).containsKey(entity);
        }

        boolean isCached(Object entity) {
            Object cache = eclipseLink.get(parent(), "getIdentityMapAccessor");
            return idOf(entity) != null && eclipseLink.call(cache, "getFromIdentityMap", entity) == entity;
        }

        private Object parent() {
            return eclipseLink.get(session, "getParent");
        }

        @Override
        public Optional<Unit> unit() {
            return events.unit;
        }

        @Override
        public boolean usesJta() {
            return eclipseLink.is(parent(), "hasExternalTransactionController");
        }

        @Override
        public Transaction transaction() {
            Object controller = eclipseLink.get(parent(), "getExternalTransactionController");
            return (Transaction) eclipseLink.get(controller, "getTransaction");
        }

        @Override
        public void flush() {
            if (eclipseLink.is(session, "isSynchronized") && OPEN.equals(eclipseLink.get(session, "getLifecycle"))) {
                eclipseLink.call(session, "writeChanges");
                // Collects the events that the entities' own callbacks raised during the write.
                events.flushedIfUnreported(this);
            }
        }
    }
}
