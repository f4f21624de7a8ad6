package io.cdioutbox.testing;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Store;
import jakarta.annotation.Resource;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedParameter;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jboss.weld.injection.spi.JpaInjectionServices;
import org.jboss.weld.injection.spi.ResourceInjectionServices;
import org.jboss.weld.injection.spi.ResourceReferenceFactory;
import org.jboss.weld.injection.spi.helpers.SimpleResourceReference;

/**
 * Serves {@code @Resource} and {@code @PersistenceContext}. A name matters only if it leads to a named store. Everything
 * else is found by its type.
 *
 * @param jndiNames the name of each named store's data source
 * @param dataSources the pool of each store
 * @param storesOfUnits the store of each persistence unit that the test has named
 * @param entityManagers the entity manager of each store that has entities
 */
record ResourceInjection(
        Map<Class<?>, Object> byType,
        Map<String, String> jndiNames,
        Map<String, DataSource> dataSources,
        Map<String, String> storesOfUnits,
        Map<String, EntityManager> entityManagers)
        implements ResourceInjectionServices, JpaInjectionServices {

    @Override
    public ResourceReferenceFactory<Object> registerResourceInjectionPoint(InjectionPoint point) {
        return reference(() -> point.getType() == DataSource.class ? dataSource(point) : find(point.getType(), point));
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

    private DataSource dataSource(InjectionPoint point) {
        String store = annotation(point, Resource.class).stream()
                .flatMap(resource -> Stream.of(resource.lookup(), resource.mappedName(), resource.name()))
                .flatMap(name -> jndiNames.entrySet().stream().filter(known -> isSame(name, known.getValue())))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(Store.DEFAULT);
        return requireNonNull(dataSources.get(store));
    }

    /** Either name may have a prefix that the other lacks, such as {@code java:comp/env/}. */
    private static boolean isSame(String name, String other) {
        return name.equals(other) || name.endsWith('/' + other) || (name.contains("/") && other.endsWith('/' + name));
    }

    private EntityManager entityManager(InjectionPoint point) {
        String unit = annotation(point, PersistenceContext.class)
                .map(PersistenceContext::unitName)
                .or(() -> annotation(point, jakarta.persistence.PersistenceUnit.class)
                        .map(found -> found.unitName()))
                .orElse("");
        String store = storesOfUnits.getOrDefault(unit, jndiNames.containsKey(unit) ? unit : Store.DEFAULT);
        if (store.equals(Store.DEFAULT)) {
            return (EntityManager) find(EntityManager.class, point);
        }
        var entityManager = entityManagers.get(store);
        if (entityManager == null) {
            throw new IllegalStateException(point.getMember() + ": the store " + store
                    + " has no entities. Add them with Application.entities.");
        }
        return entityManager;
    }

    /** A setter has the annotation, though the injection point is its parameter. */
    private static <A extends Annotation> Optional<A> annotation(InjectionPoint point, Class<A> type) {
        Annotated annotated = point.getAnnotated() instanceof AnnotatedParameter<?> parameter
                ? parameter.getDeclaringCallable()
                : point.getAnnotated();
        return Optional.ofNullable(annotated.getAnnotation(type));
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
