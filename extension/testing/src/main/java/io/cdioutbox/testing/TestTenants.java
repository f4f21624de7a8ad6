package io.cdioutbox.testing;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The tenants of a test, each with a database and a JTA pool of its own. Get it by {@code @Inject}, or from {@link
 * OutboxNode#tenants()}. Any thread may call it.
 *
 * <p>After {@link Application#tenants}, it is the application's {@link Tenants} bean, unless the application has one.
 * The application's own bean can inject this one, and take its tenants and their pools from here.
 *
 * <pre>{@code
 * node.tenants().add("acme");
 * node.asTenant("acme", () -> node.fire(new OrderPlaced(id, total)));
 * }</pre>
 */
public final class TestTenants implements Tenants {

    private final ConnectionPools pools;
    private final Map<String, DataSource> dataSources = new ConcurrentHashMap<>();
    private final Set<String> listed = new ConcurrentSkipListSet<>();

    @SuppressWarnings("ThreadLocalUsage") // Each node has tenants of its own.
    private final ThreadLocal<@Nullable String> current = new ThreadLocal<>();

    TestTenants(ConnectionPools pools) {
        this.pools = pools;
    }

    /**
     * Adds a tenant on a new H2 database in memory. A tenant that was added before gets its old database back.
     *
     * @param tenant the tenant's name
     * @return the tenant's pool, which is closed with the node
     */
    public DataSource add(String tenant) {
        return add(tenant, Optional.empty());
    }

    /**
     * Adds a tenant on this database. A tenant that was added before keeps its old database.
     *
     * @param tenant the tenant's name
     * @param jdbcUrl the URL, whose driver must be on the class path
     * @param user the database user
     * @param password that user's password
     * @return the tenant's pool, which is closed with the node
     */
    public DataSource add(String tenant, String jdbcUrl, String user, String password) {
        return add(tenant, Optional.of(new Application.Database(jdbcUrl, user, password)));
    }

    DataSource add(String tenant, Optional<Application.Database> database) {
        var dataSource = dataSources.computeIfAbsent(tenant, name -> pools.open(StoreId.ofTenant(name), database));
        listed.add(tenant);
        return dataSource;
    }

    /**
     * Takes a tenant off the list, and keeps its database and its pool. {@link OutboxKit} ignores the tenant at once,
     * except in {@link OutboxKit#assertAllDelivered}. The outbox itself notices when it next calls {@link #all}, within
     * five seconds.
     *
     * @param tenant the tenant's name
     */
    public void remove(String tenant) {
        listed.remove(tenant);
    }

    Set<String> everAdded() {
        return Set.copyOf(dataSources.keySet());
    }

    /** {@return the tenants that were added and not removed, sorted by name} */
    @Override
    public List<String> all() {
        return List.copyOf(listed);
    }

    /** {@return the tenant that the calling thread has {@linkplain #enter entered}, or null} */
    @Override
    public @Nullable String current() {
        return current.get();
    }

    /**
     * Returns a tenant's pool, even if the tenant has been removed.
     *
     * @param tenant the tenant's name
     * @return the pool
     * @throws IllegalArgumentException if the tenant was never added
     */
    @Override
    public DataSource dataSource(String tenant) {
        var dataSource = dataSources.get(tenant);
        if (dataSource == null) {
            throw new IllegalArgumentException(
                    "The tenant " + tenant + " has no database. Add it with Application.tenants or TestTenants.add.");
        }
        return dataSource;
    }

    /**
     * Makes a tenant current on the calling thread.
     *
     * @param tenant the tenant's name
     * @return what restores the thread's earlier tenant when it is closed
     */
    @Override
    public ContextPropagator.Restored enter(String tenant) {
        var outer = current.get();
        current.set(tenant);
        return () -> current.set(outer);
    }
}
