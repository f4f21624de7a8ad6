package io.cdioutbox;

import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.CDI;
import java.util.Objects;
import java.util.ServiceLoader;

/**
 * Not for applications. Entities and entity listeners cannot be relied on to have injection, so they reach the outbox
 * through this service, which the outbox's own jar provides. It may change in any release.
 */
public abstract class AggregateProvider {

    /** Called by the outbox's subclass. */
    protected AggregateProvider() {}

    /** Adds an event, or a supplier or function of one, to an entity. */
    protected abstract void raise(Object entity, Object event);

    /** Makes sure that the JPA provider which is calling a listener reports the entities that it saves. */
    protected abstract void connect(Object entity);

    /** Drops the events of an entity that the JPA provider has itself constructed in order to merge another. */
    protected abstract void resetIfCopy(Object entity);

    /** The bean manager of the application that a listener belongs to. */
    protected static BeanManager beanManagerOf(AggregateListener listener) {
        return Objects.requireNonNullElseGet(listener.beans, () -> CDI.current().getBeanManager());
    }

    static AggregateProvider get() {
        return Loaded.PROVIDER;
    }

    /** A class of its own, because a class that initializes its subclass can deadlock. */
    private static final class Loaded {
        static final AggregateProvider PROVIDER = ServiceLoader.load(
                        AggregateProvider.class, AggregateProvider.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Aggregates need the META-INF/services files of the cdi-outbox jar. Keep them."));
    }
}
