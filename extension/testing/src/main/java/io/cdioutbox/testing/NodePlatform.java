package io.cdioutbox.testing;

import io.cdioutbox.Store;
import io.cdioutbox.internal.platform.Enlistment;
import io.cdioutbox.internal.platform.NarayanaEnlistment;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.Settings;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import javax.sql.DataSource;

/** A node's services, as the outbox asks for them. */
record NodePlatform(
        Map<String, DataSource> dataSources,
        Map<String, PersistenceUnit> units,
        Narayana transactions,
        NodeThreads threads,
        Map<String, String> settings)
        implements Platform {

    /** The settings that the outbox will read, given these overrides. */
    static Settings read(Map<String, String> overrides) {
        return Settings.read(Thread.currentThread().getContextClassLoader(), List.of(), overrides);
    }

    @Override
    public String dataSourceName(String store) {
        return store.equals(Store.DEFAULT) ? "the node's pool" : "the pool of " + store;
    }

    @Override
    public DataSource dataSource(String store) {
        return Objects.requireNonNull(dataSources.get(store));
    }

    @Override
    public Optional<String> storeOfUnit(String unit, ClassLoader loader) {
        return units.entrySet().stream()
                .filter(entry -> entry.getValue().name().equals(unit))
                .map(Map.Entry::getKey)
                .findAny();
    }

    @Override
    public Enlistment enlistment() {
        try {
            Transaction transaction = transactions.manager().getTransaction();
            return new NarayanaEnlistment(() -> transaction);
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public UserTransaction userTransaction() {
        return transactions.getUserTransaction();
    }

    @Override
    public TransactionSynchronizationRegistry transactionRegistry() {
        return transactions.registry();
    }

    @Override
    public ScheduledExecutorService scheduler() {
        return threads.scheduler();
    }
}
