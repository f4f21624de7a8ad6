package io.cdioutbox.testing;

import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jboss.weld.environment.se.Weld;
import org.jspecify.annotations.Nullable;

/** What to deploy, and on which databases. Each method changes this object and returns it. */
public final class Application {

    final List<Class<?>> beans = new ArrayList<>();
    final Map<Class<?>, Object> instances = new LinkedHashMap<>();
    final Map<String, String> settings = new HashMap<>();

    // An empty database is H2 in memory.
    Optional<Database> database = Optional.empty();
    final Map<String, Optional<Database>> stores = new LinkedHashMap<>();
    final Map<String, Optional<Database>> tenants = new LinkedHashMap<>();
    final Map<StoreId, UnaryOperator<DataSource>> wrappers = new HashMap<>();
    boolean hasTenants;

    /** By the name of their store. */
    final Map<String, List<Class<?>>> entities = new LinkedHashMap<>();

    final Map<String, JpaProvider> jpaProviders = new HashMap<>();
    final Map<String, String> storesOfUnits = new HashMap<>();
    final Map<String, Object> jpaProperties = new HashMap<>();

    @Nullable
    Class<? extends XADataSource> xaDriver;

    int poolSize = 20;
    Consumer<Weld> weldOptions = weld -> {};

    record Database(String url, String user, String password) {}

    private Application() {}

    /**
     * Creates an application.
     *
     * @param beans its bean classes. No others are discovered.
     * @return the application
     */
    public static Application of(Class<?>... beans) {
        return new Application().beans(beans);
    }

    /**
     * Adds bean classes. An interceptor is enabled by its {@code @Priority}.
     *
     * @param classes the classes
     * @return this application
     */
    public Application beans(Class<?>... classes) {
        beans.addAll(List.of(classes));
        return this;
    }

    /**
     * Makes an object injectable, such as a fake gateway. It replaces an object that was added for the same type.
     *
     * @param type the type to inject it by, also through {@code @Resource}
     * @param instance the object
     * @param <T> that type
     * @return this application
     */
    public <T> Application bean(Class<T> type, T instance) {
        instances.put(type, instance);
        return this;
    }

    /**
     * Overrides a setting, whatever the other sources say. A bad value or an unknown key fails the deployment. An add-
     * on's {@code SettingValues.read} does not see the value.
     *
     * @param key the whole key, such as {@code outbox.concurrency}
     * @param value the value, as in a properties file
     * @return this application
     */
    public Application setting(String key, String value) {
        settings.put(key, value);
        return this;
    }

    /**
     * Uses this database for the default store. Otherwise it is H2 in memory, with a new database for each start.
     *
     * @param jdbcUrl the URL, whose driver must be on the class path
     * @param user the database user
     * @param password that user's password
     * @return this application
     */
    public Application database(String jdbcUrl, String user, String password) {
        database = Optional.of(new Database(jdbcUrl, user, password));
        return this;
    }

    /**
     * Adds a named store on H2 in memory, with a new database for each start. Beans get its pool with {@code @Inject
     * @Store(name) DataSource}. A store that the application's settings declare needs no such call.
     *
     * @param name the name that {@code @Store} and {@code @Durable(store = ...)} use
     * @return this application
     */
    public Application store(String name) {
        stores.put(name, Optional.empty());
        return this;
    }

    /**
     * Adds a named store on this database.
     *
     * @param name the name that {@code @Store} and {@code @Durable(store = ...)} use
     * @param jdbcUrl the URL, whose driver must be on the class path
     * @param user the database user
     * @param password that user's password
     * @return this application
     */
    public Application store(String name, String jdbcUrl, String user, String password) {
        stores.put(name, Optional.of(new Database(jdbcUrl, user, password)));
        return this;
    }

    /**
     * Makes {@link TestTenants} the application's {@link Tenants} bean, unless it has one of its own, and adds tenants
     * to it. Each is on H2 in memory, with a new database for each start.
     *
     * @param names the tenants that exist at the start, which may be none
     * @return this application
     */
    public Application tenants(String... names) {
        hasTenants = true;
        List.of(names).forEach(name -> tenants.put(name, Optional.empty()));
        return this;
    }

    /**
     * Adds a tenant as {@link #tenants} does, but on this database.
     *
     * @param name the tenant's name
     * @param jdbcUrl the URL, whose driver must be on the class path
     * @param user the database user
     * @param password that user's password
     * @return this application
     */
    public Application tenant(String name, String jdbcUrl, String user, String password) {
        tenants.put(name, Optional.of(new Database(jdbcUrl, user, password)));
        return tenants();
    }

    /**
     * Connects through an XA data source, instead of the URL's plain driver. It applies to the default database, and to
     * each other one of the same kind, such as {@code jdbc:postgresql}.
     *
     * @param driver the driver's XA data source class
     * @return this application
     */
    public Application xa(Class<? extends XADataSource> driver) {
        xaDriver = driver;
        return this;
    }

    /**
     * Limits each connection pool. A request waits up to 30 seconds for a free connection.
     *
     * @param connections the most connections in the pool. The default is 20.
     * @return this application
     */
    public Application poolSize(int connections) {
        poolSize = connections;
        return this;
    }

    /**
     * Wraps the default store's pool for all its users, for example to count statements or make them fail. It replaces
     * an earlier wrapper.
     *
     * @param wrapper takes the pool, and returns the data source to use instead
     * @return this application
     */
    public Application wrapDataSource(UnaryOperator<DataSource> wrapper) {
        return wrapDataSource(StoreId.DEFAULT, wrapper);
    }

    /**
     * Wraps one store's pool, as {@link #wrapDataSource(UnaryOperator)} does the default one.
     *
     * @param store a named store, or a tenant, which may be added later
     * @param wrapper takes the pool, and returns the data source to use instead
     * @return this application
     */
    public Application wrapDataSource(StoreId store, UnaryOperator<DataSource> wrapper) {
        wrappers.put(store, wrapper);
        return this;
    }

    /**
     * Adds entities to the application's JTA persistence unit, and creates their missing tables at the start. Beans get
     * the {@code EntityManager} by {@code @Inject} or {@code @PersistenceContext}.
     *
     * @param provider the JPA provider, whose jar must be on the class path
     * @param classes the entity classes
     * @return this application
     */
    public Application entities(JpaProvider provider, Class<?>... classes) {
        return entities(Store.DEFAULT, provider, classes);
    }

    /**
     * Adds entities to the JTA persistence unit of a named store, and creates their missing tables at the start. Beans
     * get the {@code EntityManager} by {@code @Inject @Store(store)}, or by {@code @PersistenceContext} with the store's
     * name or a {@link #unitName} as its {@code unitName}.
     *
     * @param store a store that {@link #store} adds or the settings declare
     * @param provider the JPA provider, whose jar must be on the class path
     * @param classes the entity classes
     * @return this application
     */
    public Application entities(String store, JpaProvider provider, Class<?>... classes) {
        jpaProviders.put(store, provider);
        entities.computeIfAbsent(store, unused -> new ArrayList<>()).addAll(List.of(classes));
        return this;
    }

    /**
     * Says which store a persistence unit is on. A unit belongs to the default store unless it is named here, or has
     * the name of a store.
     *
     * @param unitName the name in {@code @PersistenceContext(unitName = ...)}
     * @param store the store whose {@code EntityManager} is injected there
     * @return this application
     */
    public Application unitName(String unitName, String store) {
        storesOfUnits.put(unitName, store);
        return this;
    }

    /**
     * Sets a property of each persistence unit, overriding the kit's own value.
     *
     * @param key the property's name
     * @param value its value
     * @return this application
     */
    public Application jpaProperty(String key, Object value) {
        jpaProperties.put(key, value);
        return this;
    }

    /**
     * Configures Weld further, for example with packages, alternatives or extensions.
     *
     * @param options called before each start, after the options that were added earlier
     * @return this application
     */
    public Application weld(Consumer<Weld> options) {
        weldOptions = weldOptions.andThen(options);
        return this;
    }
}
