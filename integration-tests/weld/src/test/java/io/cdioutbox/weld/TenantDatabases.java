package io.cdioutbox.weld;

import com.arjuna.ats.jta.common.jtaPropertyManager;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.agroal.narayana.NarayanaTransactionIntegration;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Tenants;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.OutboxNode.Work;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** Tenants with a database and a JTA pool each. A test can watch each pool, and make each method of the bean misbehave. */
final class TenantDatabases implements Tenants, AutoCloseable {
    final List<String> listed = new CopyOnWriteArrayList<>();

    /** Acts on the entries {@code all}, {@code enter <tenant>} and {@code dataSource <tenant>}. */
    final Script calls = new Script();

    private final Map<String, Pool> pools = new ConcurrentHashMap<>();

    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<String> current = new ThreadLocal<>();

    static TestDatabase newH2() {
        return new TestDatabase("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1", "sa", "");
    }

    /** Lists tenants, each with a new H2 database. */
    void add(String... tenants) {
        for (String tenant : tenants) {
            add(tenant, newH2());
        }
    }

    void add(String tenant, TestDatabase database) {
        pools.put(tenant, new Pool(database));
        listed.add(tenant);
    }

    Pool pool(String tenant) {
        return pools.get(tenant);
    }

    /** Runs work under a tenant, or with null under none. */
    void as(String tenant, Work work) {
        ContextPropagator.Restored before = switchTo(tenant);
        try {
            work.run();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        } finally {
            before.close();
        }
    }

    ContextPropagator.Restored switchTo(String tenant) {
        String before = current.get();
        current.set(tenant);
        return () -> current.set(before);
    }

    @Override
    public Collection<String> all() {
        var names = new ArrayList<>(listed);
        calls.called("all");
        calls.act("all");
        return names;
    }

    @Override
    public String current() {
        return current.get();
    }

    @Override
    public DataSource dataSource(String tenant) {
        calls.act("dataSource " + tenant);
        return pool(tenant).handOut();
    }

    @Override
    public ContextPropagator.Restored enter(String tenant) {
        calls.act("enter " + tenant);
        return switchTo(tenant);
    }

    @Override
    public void close() {
        calls.openAllGates();
        pools.values().forEach(Pool::close);
    }

    /** One tenant's pool. It is made on first use, when a node has set up the transaction manager. */
    static final class Pool {
        final TestDatabase database;
        final Tap tap = new Tap();
        final AtomicInteger statements = new AtomicInteger();
        volatile int connections = 20;

        private final List<WeakReference<DataSource>> handedOut = new CopyOnWriteArrayList<>();
        private AgroalDataSource pool;

        private Pool(TestDatabase database) {
            this.database = database;
        }

        /** How many of the data sources that nodes were given are still referred to. */
        long references() {
            return handedOut.stream().filter(source -> source.get() != null).count();
        }

        long connectionsInUse() {
            return pool().getMetrics().activeCount();
        }

        private DataSource handOut() {
            DataSource source = tap.before(counting(DataSource.class, pool()));
            handedOut.add(new WeakReference<>(source));
            return source;
        }

        private <T> T counting(Class<T> type, T target) {
            return type.cast(Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                        try {
                            Object result = method.invoke(target, arguments);
                            if (result instanceof Statement) {
                                statements.incrementAndGet();
                            }
                            return method.getName().equals("getConnection")
                                    ? counting(Connection.class, (Connection) result)
                                    : result;
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    }));
        }

        private synchronized AgroalDataSource pool() {
            if (pool == null) {
                var jta = jtaPropertyManager.getJTAEnvironmentBean();
                var configuration = new AgroalDataSourceConfigurationSupplier().metricsEnabled();
                configuration
                        .connectionPoolConfiguration()
                        .maxSize(connections)
                        .transactionIntegration(new NarayanaTransactionIntegration(
                                jta.getTransactionManager(), jta.getTransactionSynchronizationRegistry()))
                        .connectionFactoryConfiguration()
                        .jdbcUrl(database.url())
                        .principal(new NamePrincipal(database.user()))
                        .credential(new SimplePassword(database.password()));
                try {
                    pool = AgroalDataSource.from(configuration);
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            }
            return pool;
        }

        private synchronized void close() {
            if (pool != null) {
                pool.close();
                if (database.url().startsWith("jdbc:h2:")) {
                    database.execute("SET DB_CLOSE_DELAY 0");
                }
            }
        }
    }
}
