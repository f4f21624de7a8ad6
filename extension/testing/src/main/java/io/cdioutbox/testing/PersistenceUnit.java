package io.cdioutbox.testing;

import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.SharedCacheMode;
import jakarta.persistence.TransactionRequiredException;
import jakarta.persistence.ValidationMode;
import jakarta.persistence.spi.PersistenceUnitInfo;
import jakarta.persistence.spi.PersistenceUnitTransactionType;
import jakarta.transaction.Status;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A JTA persistence unit, with the transaction-scoped {@code EntityManager} that a server would inject. */
final class PersistenceUnit {

    private static final Set<String> NEED_A_TRANSACTION = Set.of("persist", "merge", "remove", "refresh");

    private final JpaProvider provider;
    private final PersistenceUnitInfo info;
    private final Map<String, Object> properties;
    private volatile @Nullable EntityManagerFactory factory;

    PersistenceUnit(
            JpaProvider provider, List<Class<?>> entities, Map<String, Object> overrides, DataSource dataSource) {
        this.provider = provider;
        info = describe(List.copyOf(entities), dataSource);
        properties = new HashMap<>(provider.properties());
        properties.putAll(overrides);
    }

    String name() {
        return info.getPersistenceUnitName();
    }

    void start(BeanManager beanManager) {
        properties.put("jakarta.persistence.bean.manager", beanManager);
        var started = provider.load().createContainerEntityManagerFactory(info, properties);
        // EclipseLink would otherwise create its tables in the application's first transaction.
        started.createEntityManager().close();
        factory = started;
    }

    void close() {
        var started = factory;
        if (started != null && started.isOpen()) {
            started.close();
        }
    }

    EntityManager entityManager() {
        return Proxies.of(
                EntityManager.class,
                (self, method, arguments) ->
                        method.invoke(method.getDeclaringClass() == Object.class ? this : current(method), arguments));
    }

    /** A JTA entity manager holds no connection between calls, so each is left to the garbage collector. */
    private EntityManager current(Method method) {
        var started = Objects.requireNonNull(factory, "JPA starts when the application scope does");
        var transaction = Narayana.INSTANCE.registry();
        if (transaction.getTransactionStatus() == Status.STATUS_NO_TRANSACTION) {
            if (NEED_A_TRANSACTION.contains(method.getName())) {
                throw new TransactionRequiredException(method.getName() + " needs a transaction. Add @Transactional.");
            }
            return started.createEntityManager();
        }
        var entityManager = (EntityManager) transaction.getResource(this);
        if (entityManager == null) {
            entityManager = started.createEntityManager();
            transaction.putResource(this, entityManager);
        }
        return entityManager;
    }

    /** A proxy, because the interface has dozens of methods and gains more with each version of JPA. */
    private static PersistenceUnitInfo describe(List<Class<?>> classes, DataSource dataSource) {
        // EclipseLink would share one session between nodes whose units have the same name.
        var name = "unit-" + UUID.randomUUID();
        var first = classes.get(0);
        return Proxies.of(PersistenceUnitInfo.class, (self, method, arguments) -> switch (method.getName()) {
            case "getPersistenceUnitName", "toString" -> name;
            case "hashCode" -> name.hashCode();
            case "equals" -> self == arguments[0];
            case "getTransactionType" -> PersistenceUnitTransactionType.JTA;
            case "getJtaDataSource", "getNonJtaDataSource" -> dataSource;
            case "getManagedClassNames" -> classes.stream().map(Class::getName).toList();
            case "excludeUnlistedClasses" -> true;
            case "getPersistenceUnitRootUrl" ->
                first.getProtectionDomain().getCodeSource().getLocation();
            case "getClassLoader", "getNewTempClassLoader" -> first.getClassLoader();
            case "getSharedCacheMode" -> SharedCacheMode.NONE;
            case "getValidationMode" -> ValidationMode.AUTO;
            case "getProperties" -> new Properties();
            default -> method.getReturnType() == List.class ? List.of() : null;
        });
    }
}
