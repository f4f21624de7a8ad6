package io.cdioutbox.internal.jpa;

import jakarta.persistence.spi.PersistenceProviderResolverHolder;
import jakarta.persistence.spi.PersistenceUnitInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The application's units of EclipseLink, which loads no listener as a service. Guarded by {@link PersistenceUnits}. */
final class EclipseLinkUnits {
    private static final String LISTENER_NAME = EclipseLinkUnits.class.getName();
    /** {@code UnitOfWorkImpl.Birth}: the state in which a unit of work takes changes. */
    private static final Integer OPEN = 0;

    private final EclipseLinkReflection eclipseLink;
    private final Map<?, ?> setups;
    private final Class<?> jpaUnitOfWork;
    /** The name of each session's unit, if that is one of this application. A server may list those of all. */
    private final Map<Object, Optional<String>> seen = new WeakHashMap<>();

    private EclipseLinkUnits(EclipseLinkReflection eclipseLink) {
        this.eclipseLink = eclipseLink;
        setups = (Map<?, ?>)
                eclipseLink.get(eclipseLink.type("internal.jpa.EntityManagerFactoryProvider"), "getEmSetupImpls");
        jpaUnitOfWork = eclipseLink.type("internal.sessions.RepeatableWriteUnitOfWork");
    }

    /** Call it on a thread of the application. */
    static List<EclipseLinkUnits> find() {
        return PersistenceProviderResolverHolder.getPersistenceProviderResolver().getPersistenceProviders().stream()
                .map(Object::getClass)
                .filter(provider -> provider.getName().startsWith("org.eclipse.persistence."))
                .map(Class::getClassLoader)
                .distinct()
                .map(loader -> new EclipseLinkUnits(new EclipseLinkReflection(loader)))
                .toList();
    }

    List<String> names() {
        return seen.values().stream().flatMap(Optional::stream).toList();
    }

    /** Has each unit tell {@link UsedContexts} of its contexts from now on. Returns true if one did not so far. */
    boolean listen() {
        List<?> current;
        synchronized (setups) {
            current = new ArrayList<>(setups.values());
        }
        boolean added = false;
        for (Object setup : current) {
            Object session = eclipseLink.call(setup, "getSession");
            if (session != null && !seen.containsKey(session)) {
                var unit = (PersistenceUnitInfo) eclipseLink.get(setup, "getPersistenceUnitInfo");
                boolean own = seesTheOutbox(unit.getClassLoader());
                added |= own && listenTo(session);
                seen.put(session, own ? Optional.of(unit.getPersistenceUnitName()) : Optional.empty());
            }
        }
        return added;
    }

    private static boolean seesTheOutbox(ClassLoader loader) {
        try {
            return Class.forName(LISTENER_NAME, false, loader) == EclipseLinkUnits.class;
        } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
            // A server may refuse the class loader of an application that has stopped.
            return false;
        }
    }

    private boolean listenTo(Object session) {
        Object events = eclipseLink.get(session, "getEventManager");
        if (((Collection<?>) eclipseLink.get(events, "getListeners"))
                .stream().anyMatch(other -> LISTENER_NAME.equals(other.toString()))) {
            return false;
        }
        eclipseLink.call(
                events, "addListener", eclipseLink.listener("sessions.SessionEventListener", LISTENER_NAME, this::on));
        return true;
    }

    private void on(String name, Object event) {
        if (name.equals("postAcquireUnitOfWork")) {
            UsedContexts.report(() -> contextOf(eclipseLink.get(event, "getSession")));
        }
    }

    private @Nullable PersistenceContext contextOf(Object session) {
        return jpaUnitOfWork.isInstance(session)
                        && eclipseLink.is(eclipseLink.get(session, "getParent"), "hasExternalTransactionController")
                ? new UnitOfWork(eclipseLink, session)
                : null;
    }

    private record UnitOfWork(EclipseLinkReflection eclipseLink, Object session) implements PersistenceContext {
        @Override
        public void flush() {
            if (isJoined()) {
                eclipseLink.call(session, "writeChanges");
                if (!eclipseLink.reportsFlushes) {
                    // Only the next flush shows the events that the entities' callbacks have raised during this one.
                    eclipseLink.call(session, "writeChanges");
                }
            } else if (!((Map<?, ?>) eclipseLink.get(session, "getCloneMapping")).isEmpty()) {
                throw new UsedContexts.CannotShare("it uses an entity manager that the commit would not flush");
            }
        }

        @Override
        public boolean clear(Consumer<DetachedEntity> detached) {
            if (!isJoined()) {
                return true;
            }
            if (hasOutdatedTheCache()) {
                return false;
            }
            List<?> managed = List.copyOf(((Map<?, ?>) eclipseLink.get(session, "getCloneMapping")).keySet());
            eclipseLink.call(session, "clear", true);
            managed.forEach(entity -> detached.accept(new DetachedEntity(entity, this::isLoaded)));
            return true;
        }

        private boolean isLoaded(Object collection) {
            return !collection.getClass().getName().startsWith("org.eclipse.persistence.indirection.")
                    || eclipseLink.is(collection, "isInstantiated");
        }

        /**
         * The shared cache learns of changes only at the commit, so the next event could read old entities from it.
         * Clearing would also drop the invalidation that a bulk update has asked for.
         */
        private boolean hasOutdatedTheCache() {
            if (!eclipseLink.is(eclipseLink.get(session, "getProject"), "hasNonIsolatedUOWClasses")) {
                return false;
            }
            if (eclipseLink.is(session, "wasNonObjectLevelModifyQueryExecuted")) {
                return true;
            }
            Object changes = eclipseLink.call(session, "getCumulativeUOWChangeSet");
            if (changes == null) {
                return false;
            }
            Stream<?> updated = Stream.ofNullable(
                            (Collection<?>) eclipseLink.call(changes, "findUpdatedObjectsClasses"))
                    .flatMap(Collection::stream);
            Stream<?> deleted = ((Map<?, ?>) eclipseLink.get(changes, "getDeletedObjects"))
                    .keySet().stream().map(change -> eclipseLink.get(change, "getDescriptor"));
            return Stream.concat(updated, deleted).anyMatch(descriptor -> !eclipseLink.is(descriptor, "isIsolated"));
        }

        private boolean isJoined() {
            return eclipseLink.is(session, "isSynchronized") && OPEN.equals(eclipseLink.get(session, "getLifecycle"));
        }
    }
}
