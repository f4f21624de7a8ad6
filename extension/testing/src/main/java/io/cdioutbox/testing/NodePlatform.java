package io.cdioutbox.testing;

import io.cdioutbox.Store;
import io.cdioutbox.internal.platform.Platform;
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
        Map<String, DataSource> dataSources, Narayana transactions, NodeThreads threads, Map<String, String> settings)
        implements Platform {

    @Override
    public String dataSourceName(String store) {
        return store.equals(Store.DEFAULT) ? "the node's pool" : "the pool of " + store;
    }

    @Override
    public DataSource dataSource(String store) {
        return Objects.requireNonNull(dataSources.get(store));
    }

    @Override
    public List<String> chooseDataSources(
            Optional<String> configuredName, Map<String, String> namedStores, ClassLoader application) {
        return namedStores.keySet().stream()
                .filter(store -> !dataSources.containsKey(store))
                .map(store ->
                        "The settings declare the store " + store + ". Give it a database with Application.store.")
                .toList();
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
