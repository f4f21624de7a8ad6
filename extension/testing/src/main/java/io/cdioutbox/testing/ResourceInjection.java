package io.cdioutbox.testing;

import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.function.Supplier;
import org.jboss.weld.injection.spi.JpaInjectionServices;
import org.jboss.weld.injection.spi.ResourceInjectionServices;
import org.jboss.weld.injection.spi.ResourceReferenceFactory;
import org.jboss.weld.injection.spi.helpers.SimpleResourceReference;

/** Serves {@code @Resource} and {@code @PersistenceContext} by type, whatever name they give: there is one of each. */
record ResourceInjection(Map<Class<?>, Object> byType) implements ResourceInjectionServices, JpaInjectionServices {

    @Override
    public ResourceReferenceFactory<Object> registerResourceInjectionPoint(InjectionPoint point) {
        return reference(() -> find(point.getType(), point));
    }

    @Override
    public ResourceReferenceFactory<Object> registerResourceInjectionPoint(String jndiName, String mappedName) {
        throw new UnsupportedOperationException("There is no JNDI without a server: " + jndiName);
    }

    @Override
    public ResourceReferenceFactory<EntityManager> registerPersistenceContextInjectionPoint(InjectionPoint point) {
        return reference(() -> entityManager(point));
    }

    @Override
    public ResourceReferenceFactory<EntityManagerFactory> registerPersistenceUnitInjectionPoint(InjectionPoint point) {
        return reference(() -> entityManager(point).getEntityManagerFactory());
    }

    private EntityManager entityManager(InjectionPoint point) {
        return (EntityManager) find(EntityManager.class, point);
    }

    private Object find(Type type, InjectionPoint point) {
        var resource = byType.get(type);
        if (resource == null) {
            throw new IllegalStateException(point.getMember() + ": there is no " + type.getTypeName() + ". Add it with "
                    + (type == EntityManager.class ? "Application.entities." : "Application.bean."));
        }
        return resource;
    }

    private static <T> ResourceReferenceFactory<T> reference(Supplier<T> resource) {
        return () -> new SimpleResourceReference<>(resource.get());
    }

    @Override
    public void cleanup() {}
}
