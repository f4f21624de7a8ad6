package io.cdioutbox.internal.jpa;

import java.lang.reflect.Method;
import java.util.Set;
import org.hibernate.FlushMode;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.spi.AbstractEvent;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.jspecify.annotations.Nullable;

/** A unit of Hibernate. It gets listeners only if the application shares a transaction. Any thread may call it. */
public final class HibernateUnit {
    /** The events by which an entity enters a session. Hibernate 7 lacks the last four. */
    private static final Set<String> ENTRIES =
            Set.of("post-load", "create", "merge", "delete", "lock", "save", "save-update", "update", "replicate");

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
                    EventSource session = statefulSessionOf((AbstractEvent) event);
                    return session == null ? null : new Session(session);
                }));
        factory.getEventEngine()
                .getListenerRegistry()
                .getEventListenerGroup(type)
                .appendListener(listener);
    }

    /** By reflection, since Hibernate 7.2 changed the return type, to pass a stateless session in place of null. */
    public static @Nullable EventSource statefulSessionOf(AbstractEvent event) {
        try {
            return SessionGetter.METHOD.invoke(event) instanceof EventSource session ? session : null;
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static LinkageError unsupported(ReflectiveOperationException cause) {
        return new LinkageError("The outbox does not work with this Hibernate. Use version 6.2 to 7.4.", cause);
    }

    private static final class SessionGetter {
        static final Method METHOD = find();

        private static Method find() {
            try {
                return AbstractEvent.class.getMethod("getSession");
            } catch (NoSuchMethodException e) {
                throw unsupported(e);
            }
        }
    }

    private record Session(EventSource session) implements PersistenceContext {
        @Override
        public void flush() {
            if (isEmpty()) {
                return;
            }
            if (!session.isOpen()) {
                throw new UsedContexts.CannotFlush("it closes an entity manager before the commit");
            }
            if (!session.isJoinedToTransaction() || session.getHibernateFlushMode() == FlushMode.MANUAL) {
                throw new UsedContexts.CannotFlush("it uses an entity manager that the commit would not flush");
            }
            // Clearing keeps this mode, so an earlier event may have set it.
            if (session.getPersistenceContextInternal().isDefaultReadOnly()) {
                throw new UsedContexts.CannotFlush("it makes a session read-only, which would apply to later events");
            }
            session.flush();
        }

        /**
         * The check of an optimistic lock runs at the commit, and skips an entity that is gone. And until the commit, the
         * second-level cache could take in rows that this transaction has changed.
         */
        @Override
        public boolean clear() {
            if (!session.isOpen()) {
                return true;
            }
            boolean caches = session.getFactory().getSessionFactoryOptions().isSecondLevelCacheEnabled();
            if (session.getActionQueue().hasBeforeTransactionActions()
                    || (caches && session.getActionQueue().hasAfterTransactionActions())) {
                return false;
            }
            session.clear();
            return true;
        }

        private boolean isEmpty() {
            return session.getPersistenceContextInternal().getNumberOfManagedEntities() == 0
                    && !session.getActionQueue().hasAnyQueuedActions();
        }
    }
}
