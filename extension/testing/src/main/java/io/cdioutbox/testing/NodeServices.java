package io.cdioutbox.testing;

import io.cdioutbox.Store;
import io.cdioutbox.internal.cdi.validation.UndiscoveredClasses;
import io.cdioutbox.internal.classpath.BeanRules;
import io.cdioutbox.internal.platform.Platform;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessSyntheticAnnotatedType;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jboss.weld.config.ConfigurationKey;
import org.jboss.weld.environment.se.Weld;
import org.jspecify.annotations.Nullable;

/** Gives one Weld container the services that a server would, and closes them when the container has stopped. */
class NodeServices implements Extension {

    static {
        // No beans.xml is read, yet Weld would compile its schemas at each start. Only a system property prevents that.
        System.getProperties().putIfAbsent("org.jboss.weld.xml.disableValidating", "true");
    }

    private final Map<Class<?>, Object> beans;
    private final Set<Class<?>> classes = ConcurrentHashMap.newKeySet();
    private final List<ConnectionPool> pools = new ArrayList<>();
    private final Map<String, DataSource> dataSources = new LinkedHashMap<>();
    private final NodeThreads threads = new NodeThreads();
    private final @Nullable PersistenceUnit persistenceUnit;

    NodeServices(Application application, Map<String, String> forcedSettings, Weld weld) {
        var settings = new HashMap<>(application.settings);
        settings.putAll(forcedSettings);
        var transactions = Narayana.INSTANCE;
        var dataSource = application.dataSourceWrapper.apply(open(application, application.database));
        dataSources.put(Store.DEFAULT, dataSource);
        application.stores.forEach((name, database) -> {
            dataSources.put(name, open(application, database.orElse(null)));
            settings.put("outbox.store." + name + ".datasource", name);
        });
        persistenceUnit = application.jpaProvider == null
                ? null
                : new PersistenceUnit(application.jpaProvider, application, dataSource);

        beans = new LinkedHashMap<>(application.instances);
        beans.put(DataSource.class, dataSource);
        beans.put(Platform.class, new NodePlatform(dataSources, transactions, threads, settings));
        if (persistenceUnit != null) {
            beans.put(EntityManager.class, persistenceUnit.entityManager());
        }
        var resources = new LinkedHashMap<>(beans);
        resources.put(UserTransaction.class, transactions.getUserTransaction());
        resources.put(TransactionSynchronizationRegistry.class, transactions.registry());

        // With discovery off, Weld loads no extension: neither the outbox nor Narayana's interceptors.
        ServiceLoader.load(Extension.class).forEach(weld::addExtension);
        weld.addExtension(this)
                .addServices(transactions, new ResourceInjection(resources))
                .addBeanClass(TransactionBoundary.class);
        // For a few beans, Weld's thread pools cost more than they save.
        weld.property(ConfigurationKey.CONCURRENT_DEPLOYMENT.get(), false)
                .property(ConfigurationKey.PRELOADER_THREAD_POOL_SIZE.get(), 0);
        application.beans.forEach(weld::addBeanClass);
        application.weldOptions.accept(weld);
    }

    private DataSource open(Application application, Application.@Nullable Database database) {
        var pool = new ConnectionPool(application, database, Narayana.INSTANCE);
        pools.add(pool);
        return pool.dataSource();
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
        beans.forEach((type, instance) -> discovery
                .addBean()
                .id("io.cdioutbox.testing:" + type.getName())
                .beanClass(instance.getClass())
                .types(type, Object.class)
                .scope(Singleton.class)
                .createWith(context -> instance));
        dataSources.forEach((store, dataSource) -> discovery
                .addBean()
                .id("io.cdioutbox.testing:store:" + store)
                .types(DataSource.class, Object.class)
                .qualifiers(Store.Literal.of(store))
                .scope(Singleton.class)
                .createWith(context -> dataSource));
    }

    /** Entity listeners are injected, so JPA starts after CDI, yet before any of the application's own observers. */
    void startJpa(@Observes @Priority(0) @Initialized(ApplicationScoped.class) Object event, BeanManager beanManager) {
        if (persistenceUnit != null) {
            persistenceUnit.start(beanManager);
        }
    }

    void stop(@Observes @Priority(Integer.MAX_VALUE) BeforeShutdown shutdown) {
        close();
    }

    void close() {
        threads.close();
        if (persistenceUnit != null) {
            persistenceUnit.close();
        }
        pools.forEach(ConnectionPool::close);
    }
}
