package io.cdioutbox.internal.aggregate;

import io.cdioutbox.AggregateListener;
import jakarta.transaction.Transaction;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports to {@link AggregateTracker} what the units of work of one EclipseLink persistence unit do. */
final class EclipseLinkListener {
    private static final String LISTENER_NAME = EclipseLinkListener.class.getName();

    /** {@code UnitOfWorkImpl.Birth}: the state in which a unit of work takes changes. */
    private static final Integer OPEN = 0;

    private final EclipseLinkReflection eclipseLink;
    private final Supplier<AggregateTracker> tracker;
    private final Class<?> jpaUnitOfWork;
    private final Object sessionListener;

    /** False on early releases of EclipseLink 4, such as Payara's: those tell only that a flush is about to write. */
    private final boolean announcesFlushes;

    private EclipseLinkListener(EclipseLinkReflection eclipseLink, AggregateListener entityListener) {
        this.eclipseLink = eclipseLink;
        tracker = JpaAggregateProvider.trackerOf(() -> entityListener);
        jpaUnitOfWork = eclipseLink.type("internal.sessions.RepeatableWriteUnitOfWork");
        sessionListener = eclipseLink.listener("sessions.SessionEventListener", LISTENER_NAME, this::onSessionEvent);
        announcesFlushes = Arrays.stream(sessionListener.getClass().getMethods())
                .anyMatch(method -> method.getName().equals("postFlushUnitOfWork"));
    }

    /**
     * Listens to the persistence units that map a class. EclipseLink finds no service and shows a callback no session,
     * so they are taken from its list of running ones.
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
                    events = new EclipseLinkListener(eclipseLink, entityListener);
                    eclipseLink.call(sessionEvents, "addListener", events.sessionListener);
                }
                // EclipseLink is walking this very list, so the event that led here is passed on too.
                eclipseLink.call(
                        entityEvents,
                        "addEntityListenerEventListener",
                        eclipseLink.listener(
                                "descriptors.DescriptorEventListener", LISTENER_NAME, events::onEntityEvent));
            }
        }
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
            case "postFlushUnitOfWork" -> flushed(entityListenerOfWork(event));
            case "postCalculateUnitOfWorkChangeSet" -> flushedUnannounced(entityListenerOfWork(event));
            case "preCommitUnitOfWork" -> {
                UnitOfWork work = entityListenerOfWork(event);
                if (work != null) {
                    tracker.get().closing(work);
                }
            }
            default -> {}
        }
    }

    private void flushed(@Nullable UnitOfWork work) {
        if (work != null) {
            work.managed().forEach(entity -> tracker.get().saved(entity, work));
        }
    }

    private void flushedUnannounced(@Nullable UnitOfWork work) {
        if (!announcesFlushes) {
            flushed(work);
        }
    }

    private void onEntityEvent(String name, Object event) {
        switch (name) {
            case "postBuild" -> AggregateTracker.overwritten(source(event));
            case "postClone" -> {
                // For the copy of a new entity this comes late, when the merge has given it its events.
                if (EventsField.hasEvents(source(event)) && !isCopyOfNewEntity(event)) {
                    AggregateTracker.overwritten(source(event));
                }
                used(event);
            }
            case "postRefresh" -> refreshed(event);
            case "prePersist" -> {
                if (EventsField.hasEvents(source(event)) && isCopyOfNewEntity(event)) {
                    AggregateTracker.overwritten(source(event));
                }
                used(event);
            }
            case "postMerge" -> merged(event);
            // The entity's own callbacks run after postInsert and postUpdate, and before postWrite.
            case "postInsert", "postUpdate", "postWrite", "preRemove" -> saved(event);
            case "postDelete" -> deleted(event);
            default -> {}
        }
    }

    private void saved(Object event) {
        UnitOfWork work = entityListenerOfWork(event);
        if (work != null) {
            tracker.get().saved(source(event), work);
        }
    }

    private void deleted(Object event) {
        saved(event);
        UnitOfWork work = entityListenerOfWork(event);
        if (work != null && !announcesFlushes) {
            tracker.get().deleted(source(event), work);
        }
    }

    private boolean isCopyOfNewEntity(Object event) {
        UnitOfWork work = entityListenerOfWork(event);
        return work != null
                && ((Map<?, ?>) eclipseLink.get(work.session(), "getNewObjectsCloneToMergeOriginal"))
                        .containsKey(source(event));
    }

    private void used(Object event) {
        UnitOfWork work = entityListenerOfWork(event);
        if (work != null) {
            // One that began before the installation has not inherited the listener.
            Object events = eclipseLink.get(work.session(), "getEventManager");
            if (!listenersOf(eclipseLink, events).contains(sessionListener)) {
                eclipseLink.call(events, "addListener", sessionListener);
            }
            tracker.get().used(work);
        }
    }

    /** EclipseLink also speaks of a refresh when it takes a lock or loads a lazy attribute. */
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
        UnitOfWork work = entityListenerOfWork(event);
        if (work == null || !eclipseLink.is(work.session(), "isObjectRegistered", target) || work.isCached(original)) {
            AggregateTracker.overwritten(target);
        } else {
            AggregateTracker.merged(original, work.idOf(original), target);
        }
    }

    private Object source(Object event) {
        return eclipseLink.get(event, "getSource");
    }

    private @Nullable UnitOfWork entityListenerOfWork(Object event) {
        Object session = eclipseLink.get(event, "getSession");
        return jpaUnitOfWork.isInstance(session) ? new UnitOfWork(this, eclipseLink, session) : null;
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

        boolean isCached(Object entity) {
            Object cache = eclipseLink.get(parent(), "getIdentityMapAccessor");
            return idOf(entity) != null && eclipseLink.call(cache, "getFromIdentityMap", entity) == entity;
        }

        private Object parent() {
            return eclipseLink.get(session, "getParent");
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
                // For what the entities' own callbacks have raised meanwhile.
                events.flushedUnannounced(this);
            }
        }
    }
}
