package io.cdioutbox.internal.aggregate;

import io.cdioutbox.AggregateListener;
import io.cdioutbox.internal.jpa.HibernateUnit;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import java.util.Optional;
import java.util.function.Supplier;
import org.hibernate.FlushMode;
import org.hibernate.Hibernate;
import org.hibernate.bytecode.enhance.spi.interceptor.EnhancementAsProxyLazinessInterceptor;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.engine.spi.PersistentAttributeInterceptable;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.AbstractEvent;
import org.hibernate.event.spi.AutoFlushEvent;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.MergeContext;
import org.hibernate.event.spi.MergeEvent;
import org.hibernate.event.spi.MergeEventListener;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.event.spi.PostDeleteEvent;
import org.hibernate.event.spi.PostDeleteEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.event.spi.PostUpsertEvent;
import org.hibernate.event.spi.PostUpsertEventListener;
import org.hibernate.event.spi.PreLoadEvent;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.beans.spi.ManagedBeanRegistry;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.jspecify.annotations.Nullable;

/** Reports to {@link AggregateTracker} what the sessions of one Hibernate persistence unit do. */
final class HibernateListener
        implements PersistEventListener,
                MergeEventListener,
                PostInsertEventListener,
                PostUpdateEventListener,
                PostDeleteEventListener {
    private final SessionFactoryImplementor factory;
    private final Optional<ProviderSession.Unit> unit;
    private final Supplier<AggregateTracker> tracker;

    HibernateListener(SessionFactoryImplementor factory) {
        this.factory = factory;
        // A server starts a unit with its class loader as that of the thread.
        unit = Optional.ofNullable(factory.getProperties().get(AvailableSettings.PERSISTENCE_UNIT_NAME))
                .map(name -> new ProviderSession.Unit(
                        name.toString(), Thread.currentThread().getContextClassLoader()));
        tracker = JpaAggregateProvider.trackerOf(() -> factory.getServiceRegistry()
                .requireService(ManagedBeanRegistry.class)
                .getBean(AggregateListener.class)
                .getBeanInstance());
    }

    void listen() {
        EventListenerRegistry events = factory.getEventEngine().getListenerRegistry();
        events.getEventListenerGroup(EventType.PRE_LOAD).appendListener(this::loading);
        // Ahead of the entity's own @PostLoad, which may raise an event.
        events.getEventListenerGroup(EventType.POST_LOAD).prependListener(this::loaded);
        // Ahead of an identity insert, which is reported before persist returns.
        events.getEventListenerGroup(EventType.PERSIST).prependListener(this);
        events.getEventListenerGroup(EventType.MERGE).appendListener(this);
        events.getEventListenerGroup(EventType.FLUSH).appendListener(event -> flushed(event.getSession()));
        events.getEventListenerGroup(EventType.AUTO_FLUSH).appendListener(this::autoFlushed);

        // These report what no flush would find: removed entities, identity inserts and stateless sessions.
        events.getEventListenerGroup(EventType.POST_INSERT).appendListener(this);
        events.getEventListenerGroup(EventType.POST_UPDATE).appendListener(this);
        events.getEventListenerGroup(EventType.POST_DELETE).appendListener(this);
        if (EventType.values().stream().anyMatch(type -> type.eventName().equals("post-upsert"))) {
            new Upserts().listen(events);
        }
    }

    /** With bytecode enhancement a lazy reference is the entity itself, and may raise an event before it is loaded. */
    private void loading(PreLoadEvent event) {
        if (event.getEntity() instanceof PersistentAttributeInterceptable enhanced
                && enhanced.$$_hibernate_getInterceptor() instanceof EnhancementAsProxyLazinessInterceptor) {
            saved(enhanced, event.getSession());
        }
    }

    private void loaded(PostLoadEvent event) {
        AggregateTracker.overwritten(event.getEntity());
        used(event.getEntity(), event.getSession());
    }

    @Override
    public void onPersist(PersistEvent event) {
        used(event.getObject(), event.getSession());
    }

    @Override
    public void onPersist(PersistEvent event, PersistContext cascade) {}

    @Override
    public void onMerge(MergeEvent event) {
        Object original = event.getEntity();
        boolean hasEvents = original != null && EventsField.hasEvents(original);
        Object copy = hasEvents ? Hibernate.unproxy(event.getResult()) : event.getResult();
        if (original != null && hasEvents && copy != null && copy != original) {
            AggregateTracker.merged(original, factory.getPersistenceUnitUtil().getIdentifier(original), copy);
        }
        used(copy, event.getSession());
    }

    @Override
    public void onMerge(MergeEvent event, MergeContext cascade) {
        onMerge(event);
    }

    private void autoFlushed(AutoFlushEvent event) {
        if (event.isFlushRequired()) {
            flushed(event.getSession());
        }
    }

    private void flushed(EventSource session) {
        for (var managed : session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
            saved(managed.getKey(), session);
        }
    }

    @Override
    public void onPostInsert(PostInsertEvent event) {
        written(event.getEntity(), event);
    }

    @Override
    public void onPostUpdate(PostUpdateEvent event) {
        written(event.getEntity(), event);
    }

    @Override
    public void onPostDelete(PostDeleteEvent event) {
        written(event.getEntity(), event);
    }

    @Override
    public boolean requiresPostCommitHandling(EntityPersister persister) {
        return false;
    }

    private void written(Object entity, AbstractEvent event) {
        if (EventsField.hasEvents(entity)) {
            saved(entity, HibernateUnit.statefulSessionOf(event));
        }
    }

    private void used(@Nullable Object entity, @Nullable EventSource session) {
        tracker.get().used(entity, new Session(factory, unit, session));
    }

    private void saved(@Nullable Object entity, @Nullable EventSource session) {
        if (entity != null && EventsField.hasEvents(entity)) {
            tracker.get().saved(entity, new Session(factory, unit, session));
        }
    }

    /** A class of its own, because Hibernate has this event only since 6.5. */
    private final class Upserts implements PostUpsertEventListener {
        void listen(EventListenerRegistry events) {
            events.getEventListenerGroup(EventType.POST_UPSERT).appendListener(this);
        }

        @Override
        public void onPostUpsert(PostUpsertEvent event) {
            written(event.getEntity(), event);
        }

        @Override
        public boolean requiresPostCommitHandling(EntityPersister persister) {
            return false;
        }
    }

    /** The session is null if it is a stateless one. */
    private record Session(
            SessionFactoryImplementor factory,
            Optional<Unit> unit,
            @Nullable EventSource session) implements ProviderSession {
        @Override
        public boolean usesJta() {
            return factory.getServiceRegistry()
                    .requireService(TransactionCoordinatorBuilder.class)
                    .isJta();
        }

        @Override
        public Transaction transaction() throws SystemException {
            return factory.getServiceRegistry()
                    .requireService(JtaPlatform.class)
                    .retrieveTransactionManager()
                    .getTransaction();
        }

        @Override
        public void flush() {
            if (session != null
                    && session.isOpen()
                    && session.isJoinedToTransaction()
                    && session.getHibernateFlushMode() != FlushMode.MANUAL) {
                session.flush();
            }
        }
    }
}
