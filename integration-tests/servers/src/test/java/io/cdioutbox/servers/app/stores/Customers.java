package io.cdioutbox.servers.app.stores;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Tenants;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Two tenants, whose data sources the server has in JNDI. */
@ApplicationScoped
public class Customers implements Tenants {
    private static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    private final List<String> all = new CopyOnWriteArrayList<>(List.of("acme", "globex"));
    private final Map<String, DataSource> added = new ConcurrentHashMap<>();

    public void add(String tenant, DataSource dataSource) {
        added.put(tenant, dataSource);
        all.add(tenant);
    }

    public void remove(String tenant) {
        all.remove(tenant);
    }

    @Override
    public Collection<String> all() {
        return all;
    }

    @Override
    public String current() {
        return CURRENT.get();
    }

    @Override
    @SuppressWarnings("BanJNDI") // The names are the server's own.
    public DataSource dataSource(String tenant) {
        try {
            return added.containsKey(tenant) ? added.get(tenant) : InitialContext.doLookup("jdbc/tenant-" + tenant);
        } catch (NamingException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public ContextPropagator.Restored enter(String tenant) {
        CURRENT.set(tenant);
        return CURRENT::remove;
    }

    public void as(String tenant, Runnable work) {
        enter(tenant);
        try {
            work.run();
        } finally {
            CURRENT.remove();
        }
    }
}
