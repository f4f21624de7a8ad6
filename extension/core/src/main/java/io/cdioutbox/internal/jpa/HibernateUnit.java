package io.cdioutbox.internal.jpa;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.FlushMode;
import org.hibernate.Hibernate;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.jspecify.annotations.Nullable;

/** A unit of Hibernate. It gets listeners only if the application shares a transaction. Any thread may call it. */
public final class HibernateUnit {
    /** The events by which an entity enters a session, or a query runs. Hibernate 7 lacks the last four. */
    private static final Set<String> ENTRIES = Set.of(
            "auto-flush",
            "post-load",
            "create",
            "merge",
            "delete",
            "lock",
            "save",
            "save-update",
            "update",
            "replicate");

    /** By reflection, since Hibernate 7 changed both the return type and the class that declares it. */
    private static final ClassValue<Method> SESSION_GETTERS = new ClassValue<>() {
        @Override
        protected Method computeValue(Class<?> eventClass) {
            try {
                return eventClass.getMethod("getSession");
            } catch (NoSuchMethodException e) {
                throw unsupported(e);
            }
        }
    };

    private final SessionFactoryImplementor factory;
    private boolean listening;

    private HibernateUnit(SessionFactoryImplementor factory) {
        this.factory = factory;
    }

    public static void started(SessionFactoryImplementor factory) {
        PersistenceUnits.OF_HIBERNATE.put(factory, new HibernateUnit(factory));
    }

    public static void stopped(SessionFactoryImplementor factory) {
        PersistenceUnits.OF_HIBERNATE.remove(factory);
    }

    String name() {
        return String.valueOf(factory.getProperties().get(AvailableSettings.PERSISTENCE_UNIT_NAME));
    }

    /** Has the unit tell {@link UsedContexts} of its sessions from now on. Returns false if it did so already. */
    synchronized boolean listen() {
        if (listening || !usesJta()) {
            return false;
        }
        EventType.values().stream()
                .filter(type -> ENTRIES.contains(type.eventName()))
                .forEach(this::listenTo);
        listening = true;
        return true;
    }

    private boolean usesJta() {
        return factory.getServiceRegistry()
                .requireService(TransactionCoordinatorBuilder.class)
                .isJta();
    }

    @SuppressWarnings("unchecked") // Hibernate 6 declares the listener's class as a raw type.
    private <T> void listenTo(EventType<T> type) {
        T listener = Listeners.of(
                (Class<T>) type.baseListenerInterface(),
                HibernateUnit.class.getName(),
                (method, event) -> UsedContexts.report(() -> {
                    EventSource session = statefulSessionOf(event);
                    return session == null ? null : new Session(session);
                }));
        factory.getEventEngine()
                .getListenerRegistry()
                .getEventListenerGroup(type)
                .appendListener(listener);
    }

    /** Null if the event is that of a stateless session. */
    public static @Nullable EventSource statefulSessionOf(Object event) {
        try {
            return SESSION_GETTERS.get(event.getClass()).invoke(event) instanceof EventSource session ? session : null;
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static LinkageError unsupported(ReflectiveOperationException cause) {
        return new LinkageError("The outbox does not work with this Hibernate. Use version 6.2 to 7.4.", cause);
    }

    private record Session(EventSource session) implements PersistenceContext {
        @Override
        public void flush() {
            if (session.isOpen()) {
                requireDefaultSettings();
            }
            if (isEmpty()) {
                return;
            }
            if (!session.isOpen()) {
                throw new UsedContexts.CannotShare("it closes an entity manager before the commit");
            }
            if (!session.isJoinedToTransaction() || session.getHibernateFlushMode() == FlushMode.MANUAL) {
                throw new UsedContexts.CannotShare("it uses an entity manager that the commit would not flush");
            }
            session.flush();
        }

        /** Clearing keeps these, so they would apply to later events. */
        private void requireDefaultSettings() {
            Object ofUnit =
                    session.getFactory().getProperties().getOrDefault("org.hibernate.flushMode", FlushMode.AUTO);
            if (session.getPersistenceContextInternal().isDefaultReadOnly()
                    || !session.getHibernateFlushMode().name().equalsIgnoreCase(ofUnit.toString())
                    || session.getLoadQueryInfluencers().hasEnabledFilters()) {
                throw new UsedContexts.CannotShare(
                        "it gives a session a flush mode or a filter, or makes it read-only");
            }
        }

        /**
         * The check of an optimistic lock runs at the commit, and skips an entity that is gone. And until the commit, the
         * second-level cache could take in rows that this transaction has changed.
         */
        @Override
        public boolean clear(Consumer<DetachedEntity> detached) {
            if (!session.isOpen()) {
                return true;
            }
            boolean caches = session.getFactory().getSessionFactoryOptions().isSecondLevelCacheEnabled();
            if (session.getActionQueue().hasBeforeTransactionActions()
                    || (caches && session.getActionQueue().hasAfterTransactionActions())) {
                return false;
            }
            var managed = session.getPersistenceContextInternal().reentrantSafeEntityEntries();
            session.clear();
            for (var entry : managed) {
                detached.accept(new DetachedEntity(entry.getKey(), Hibernate::isInitialized));
            }
            return true;
        }

        private boolean isEmpty() {
            return session.getPersistenceContextInternal().getNumberOfManagedEntities() == 0
                    && !session.getActionQueue().hasAnyQueuedActions();
        }
    }
}
