package io.cdioutbox.testing;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.internal.cdi.OutboxExtension;
import io.cdioutbox.internal.cdi.validation.UndiscoveredClasses;
import io.cdioutbox.internal.classpath.BeanRules;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBeanAttributes;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import jakarta.enterprise.inject.spi.ProcessSyntheticAnnotatedType;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.annotation.Annotation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jboss.weld.config.ConfigurationKey;
import org.jboss.weld.environment.se.Weld;

/** Gives one Weld container the services that a server would, and closes them when the container has stopped. */
class NodeServices implements Extension {

    static {
        // No beans.xml is read, yet Weld would compile its schemas at each start. Only a system property prevents that.
        System.getProperties().putIfAbsent("org.jboss.weld.xml.disableValidating", "true");
    }

    private final Map<Class<?>, Object> beans;
    private final Set<Class<?>> classes = ConcurrentHashMap.newKeySet();
    private final Set<Annotation> injectedQualifiers = ConcurrentHashMap.newKeySet();
    private final ConnectionPools pools;
    private final TestTenants tenants;
    private final NodeThreads threads = new NodeThreads();
    private volatile boolean suppliesTenants;

    // By the name of their store.
    private final Map<String, DataSource> dataSources = new LinkedHashMap<>();
    private final Map<String, PersistenceUnit> units = new LinkedHashMap<>();
    private final Map<String, EntityManager> entityManagers = new HashMap<>();

    NodeServices(Application application, Map<String, String> forcedSettings, Weld weld) {
        var settings = new HashMap<>(application.settings);
        settings.putAll(forcedSettings);
        var declared = NodePlatform.read(settings);
        var jndiNames = new LinkedHashMap<>(declared.namedStores());
        for (String store : application.stores.keySet()) {
            if (jndiNames.putIfAbsent(store, store) == null) {
                settings.put("outbox.store." + store + ".datasource", store);
            }
        }
        createTables(declared, jndiNames.keySet(), settings);
        for (String store : application.entities.keySet()) {
            if (!store.equals(Store.DEFAULT) && !jndiNames.containsKey(store)) {
                throw new IllegalArgumentException("There are entities for the store " + store
                        + ", but no such store. Add it with Application.store.");
            }
        }

        pools = new ConnectionPools(application);
        dataSources.put(Store.DEFAULT, pools.open(StoreId.DEFAULT, application.database));
        for (String store : jndiNames.keySet()) {
            dataSources.put(
                    store, pools.open(StoreId.named(store), application.stores.getOrDefault(store, Optional.empty())));
        }
        tenants = new TestTenants(pools);
        application.tenants.forEach(tenants::add);
        suppliesTenants = application.hasTenants && !application.instances.containsKey(Tenants.class);
        application.entities.forEach((store, entities) -> {
            var provider = requireNonNull(application.jpaProviders.get(store));
            var unit = new PersistenceUnit(
                    provider, entities, application.jpaProperties, requireNonNull(dataSources.get(store)));
            units.put(store, unit);
            entityManagers.put(store, unit.entityManager());
        });

        var transactions = Narayana.INSTANCE;
        beans = new LinkedHashMap<>(application.instances);
        beans.put(DataSource.class, dataSources.get(Store.DEFAULT));
        beans.put(TestTenants.class, tenants);
        beans.put(Platform.class, new NodePlatform(dataSources, units, transactions, threads, settings));
        if (entityManagers.containsKey(Store.DEFAULT)) {
            beans.put(EntityManager.class, entityManagers.get(Store.DEFAULT));
        }
        var resources = new LinkedHashMap<>(beans);
        resources.put(UserTransaction.class, transactions.getUserTransaction());
        resources.put(TransactionSynchronizationRegistry.class, transactions.registry());

        // With discovery off, Weld loads no extension: neither the outbox nor Narayana's interceptors.
        for (Extension extension : ServiceLoader.load(Extension.class)) {
            if (extension instanceof OutboxExtension outbox) {
                outbox.runInTestKit(settings);
            }
            weld.addExtension(extension);
        }
        weld.addExtension(this)
                .addServices(
                        transactions,
                        new ResourceInjection(
                                resources, jndiNames, dataSources, application.storesOfUnits, entityManagers))
                .addBeanClass(TransactionBoundary.class);
        // For a few beans, Weld's thread pools cost more than they save.
        weld.property(ConfigurationKey.CONCURRENT_DEPLOYMENT.get(), false)
                .property(ConfigurationKey.PRELOADER_THREAD_POOL_SIZE.get(), 0);
        application.beans.forEach(weld::addBeanClass);
        application.weldOptions.accept(weld);
    }

    /**
     * In production a migration tool may make the tables, and the application's settings then say {@code validate}. No
     * such tool has run here, so that holds only if the test itself has set it.
     */
    private static void createTables(Settings declared, Set<String> stores, Map<String, String> overrides) {
        var setting = CoreSettings.CREATE_SCHEMA;
        if (!declared.get(setting)) {
            overrides.putIfAbsent(setting.key(), "create");
        }
        for (String store : stores) {
            if (!declared.get(setting, StoreId.named(store))) {
                overrides.putIfAbsent(
                        "outbox.store." + store + ".schema", overrides.getOrDefault(setting.key(), "create"));
            }
        }
    }

    void findQualifiers(@Observes ProcessInjectionPoint<?, ?> event) {
        injectedQualifiers.addAll(event.getInjectionPoint().getQualifiers());
    }

    void findTenants(@Observes ProcessBeanAttributes<?> event) {
        if (event.getBeanAttributes().getTypes().contains(Tenants.class)) {
            suppliesTenants = false;
        }
    }

    void findClass(@Observes ProcessAnnotatedType<?> event) {
        if (!(event instanceof ProcessSyntheticAnnotatedType)) {
            classes.add(event.getAnnotatedType().getJavaClass());
        }
    }

    /** Weld accepts any class that it is given, but a server would skip one that has no scope. */
    void refuseUndiscoverable(@Observes AfterBeanDiscovery discovery) {
        List<String> problems =
                UndiscoveredClasses.problemsOf(classes, type -> new BeanRules(type, SourceTree.beansXmlFor(type)));
        if (!problems.isEmpty()) {
            discovery.addDefinitionError(new DeploymentException(
                    "A server would refuse this application:\n  - " + String.join("\n  - ", problems) + "\n"));
        }
    }

    void addBeans(@Observes AfterBeanDiscovery discovery) {
        if (suppliesTenants) {
            beans.put(Tenants.class, tenants);
        }
        beans.forEach((type, instance) -> addBean(discovery, type, Default.Literal.INSTANCE, instance));
        dataSources.forEach((store, pool) -> addBean(discovery, DataSource.class, Store.Literal.of(store), pool));
        entityManagers.forEach((store, entityManager) ->
                addBean(discovery, EntityManager.class, Store.Literal.of(store), entityManager));
    }

    /** The outbox makes such a bean only for a store that a bean names, and a test is no bean. */
    void addOutboxes(@Observes AfterBeanDiscovery discovery) {
        dataSources.keySet().stream()
                .filter(store -> !injectedQualifiers.contains(Store.Literal.of(store)))
                .forEach(store -> discovery
                        .addBean()
                        .id("io.cdioutbox.testing:outbox:" + store)
                        .types(Outbox.class, Object.class)
                        .qualifiers(Store.Literal.of(store))
                        .scope(ApplicationScoped.class)
                        .produceWith(all -> all.select(Outbox.class, Default.Literal.INSTANCE)
                                .get()
                                .in(StoreId.named(store))));
    }

    private static void addBean(AfterBeanDiscovery discovery, Class<?> type, Annotation qualifier, Object instance) {
        discovery
                .addBean()
                .id("io.cdioutbox.testing:" + type.getName() + qualifier)
                .beanClass(instance.getClass())
                .types(type, Object.class)
                .qualifiers(qualifier)
                .scope(Singleton.class)
                .createWith(context -> instance);
    }

    /** Entity listeners are injected, so JPA starts after CDI, yet before any of the application's own observers. */
    void startJpa(@Observes @Priority(0) @Initialized(ApplicationScoped.class) Object event, BeanManager beanManager) {
        units.values().forEach(unit -> unit.start(beanManager));
    }

    void stop(@Observes @Priority(Integer.MAX_VALUE) BeforeShutdown shutdown) {
        close();
    }

    void close() {
        threads.close();
        units.values().forEach(PersistenceUnit::close);
        pools.close();
    }
}
