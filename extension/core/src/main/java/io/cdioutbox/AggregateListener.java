package io.cdioutbox;

import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.persistence.PostLoad;
import jakarta.persistence.PrePersist;
import org.jspecify.annotations.Nullable;

/** The entity listener that an {@link Aggregate} must name. It connects the persistence unit to the outbox. */
public class AggregateListener {
    /** Null where the JPA provider creates its listeners without CDI. */
    @Inject
    @Nullable
    BeanManager beans;

    private volatile boolean connected;

    /** Called by the JPA provider. */
    public AggregateListener() {}

    @PostLoad
    void loaded(Object entity) {
        connect(entity);
    }

    @PrePersist
    void persisting(Object entity) {
        connect(entity);
        AggregateProvider.get().resetIfCopy(entity);
    }

    private void connect(Object entity) {
        if (!connected) {
            AggregateProvider.get().connect(entity);
            connected = true;
        }
    }
}
