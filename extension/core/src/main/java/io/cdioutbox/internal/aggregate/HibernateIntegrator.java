package io.cdioutbox.internal.aggregate;

import io.cdioutbox.internal.jpa.HibernateUnit;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;

/** Hibernate finds this as a service. It adds no listener to a persistence unit that has no aggregate. */
public final class HibernateIntegrator implements Integrator {

    @Override
    public void integrate(Metadata metadata, BootstrapContext bootstrap, SessionFactoryImplementor factory) {
        JpaAggregateProvider.hibernateIsIntegrated();
        HibernateUnit.started(factory);
        if (metadata.getEntityBindings().stream()
                .map(PersistentClass::getMappedClass)
                .anyMatch(type -> type != null && EventsField.isAggregate(type))) {
            new HibernateListener(factory).listen();
        }
    }

    @Override
    public void disintegrate(SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) {
        HibernateUnit.stopped(factory);
    }
}
