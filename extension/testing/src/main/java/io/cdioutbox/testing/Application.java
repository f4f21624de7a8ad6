package io.cdioutbox.testing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jboss.weld.environment.se.Weld;
import org.jspecify.annotations.Nullable;

/** What to deploy, and on which database. Each method changes this object and returns it. */
public final class Application {

    final List<Class<?>> beans = new ArrayList<>();
    final Map<Class<?>, Object> instances = new LinkedHashMap<>();
    final Map<String, String> settings = new HashMap<>();
    final List<Class<?>> entities = new ArrayList<>();
    final Map<String, Object> jpaProperties = new HashMap<>();

    @Nullable
    Database database;

    @Nullable
    JpaProvider jpaProvider;

    @Nullable
    Class<? extends XADataSource> xaDriver;

    int poolSize = 20;
    UnaryOperator<DataSource> dataSourceWrapper = UnaryOperator.identity();
    Consumer<Weld> weldOptions = weld -> {};

    record Database(String url, String user, String password) {}

    private Application() {}

    /** An application of these bean classes. No others are discovered. */
    public static Application of(Class<?>... beans) {
        return new Application().beans(beans);
    }

    /** Adds bean classes. Interceptors are enabled by their {@code @Priority}. */
    public Application beans(Class<?>... classes) {
        beans.addAll(List.of(classes));
        return this;
    }

    /** Makes an object injectable as {@code type}: a fake gateway, for example. */
    public <T> Application bean(Class<T> type, T instance) {
        instances.put(type, instance);
        return this;
    }

    /** Sets an {@code outbox.} key, over any other source. An add-on's {@code SettingValues.read} does not see it. */
    public Application setting(String key, String value) {
        settings.put(key, value);
        return this;
    }

    /** Runs on this database. The default is an H2 in memory, new for each start. */
    public Application database(String jdbcUrl, String user, String password) {
        database = new Database(jdbcUrl, user, password);
        return this;
    }

    /** Connects through this XA data source, in place of the URL's plain driver. */
    public Application xa(Class<? extends XADataSource> driver) {
        xaDriver = driver;
        return this;
    }

    /** Sets the most connections in the pool. The default is 20. */
    public Application poolSize(int connections) {
        poolSize = connections;
        return this;
    }

    /** Puts something between the pool and all that use it, to count statements or to fail them. */
    public Application wrapDataSource(UnaryOperator<DataSource> wrapper) {
        dataSourceWrapper = wrapper;
        return this;
    }

    /**
     * Adds a JTA persistence unit of these classes, and creates the tables that they lack. Beans get its {@code
     * EntityManager} by {@code @Inject} or {@code @PersistenceContext}.
     */
    public Application entities(JpaProvider provider, Class<?>... classes) {
        jpaProvider = provider;
        entities.addAll(List.of(classes));
        return this;
    }

    /** Sets a property of the persistence unit. */
    public Application jpaProperty(String key, Object value) {
        jpaProperties.put(key, value);
        return this;
    }

    /** Configures Weld further, with packages, alternatives or extensions. */
    public Application weld(Consumer<Weld> options) {
        weldOptions = weldOptions.andThen(options);
        return this;
    }
}
