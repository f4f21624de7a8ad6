package io.cdioutbox.internal.platform;

import io.cdioutbox.Store;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import javax.naming.NamingException;
import javax.naming.NoInitialContextException;
import javax.sql.DataSource;

/**
 * A Jakarta EE server that is reached through the standard JNDI names. The deploying thread creates it and chooses its
 * data source. After that any thread may use it.
 */
public class StandardPlatform implements Platform {
    private final Map<Class<?>, String> globalNames;
    private final String remedy;
    private final JndiResource<UserTransaction> userTransaction;
    private final JndiResource<TransactionSynchronizationRegistry> registry;
    private final JndiResource<ScheduledExecutorService> scheduler;
    private final JndiResource<ThreadFactory> threads;
    private volatile Map<String, NamedDataSource> chosen = Map.of();
    private volatile Set<String> dataSourcesOfUnits = Set.of();
    private volatile Set<String> jtaUnits = Set.of();

    private record NamedDataSource(String name, JndiResource<DataSource> resource) {}

    public StandardPlatform() {
        this(Map.of(), UNSUPPORTED_RUNTIME);
    }

    /**
     * Creates a platform for a server that has JNDI names of its own.
     *
     * @param globalNames each service's name for threads that see no {@code java:comp}, such as one that starts an EAR
     * @param remedy what the user should do if a service is missing
     */
    StandardPlatform(Map<Class<?>, String> globalNames, String remedy) {
        this.globalNames = globalNames;
        this.remedy = remedy;
        userTransaction = service(UserTransaction.class, "java:comp/UserTransaction");
        registry = service(TransactionSynchronizationRegistry.class, "java:comp/TransactionSynchronizationRegistry");
        scheduler = service(ScheduledExecutorService.class, "java:comp/DefaultManagedScheduledExecutorService");
        threads = service(ThreadFactory.class, "java:comp/DefaultManagedThreadFactory");
    }

    protected final <T> JndiResource<T> service(Class<T> type, String name) {
        Stream<String> names = Stream.concat(Stream.of(name), Stream.ofNullable(globalNames.get(type)));
        return new JndiResource<>(type, names.toList(), JndiResource::lookUp, remedy);
    }

    @Override
    public Optional<String> unsupported() {
        return (scheduler.resolve() && threads.resolve()) || mayHaveConcurrency()
                ? Optional.empty()
                : Optional.of(remedy);
    }

    /** False only if it is certainly missing. A name that this thread cannot see may be visible to another. */
    boolean mayHaveConcurrency() {
        try {
            JndiResource.lookUp("java:comp");
        } catch (NamingException | RuntimeException e) {
            if (e instanceof NoInitialContextException) {
                return false;
            }
        }
        return OptionalApi.CONCURRENCY.isPresent();
    }

    @Override
    public List<String> chooseDataSources(
            Optional<String> configuredName, Map<String, String> namedStores, ClassLoader application) {
        var choice = new DataSourceChoice(application);
        dataSourcesOfUnits = choice.ofUnits();
        jtaUnits = choice.jtaUnits();
        var found = new LinkedHashMap<String, NamedDataSource>();
        var problems = new ArrayList<String>();
        try {
            found.put(Store.DEFAULT, dataSourceNamed(choice.forDefaultStore(configuredName, namedStores.values())));
        } catch (DataSourceChoice.Refused e) {
            problems.add("outbox.datasource: " + e.getMessage());
        }
        namedStores.forEach((store, name) -> {
            try {
                found.put(store, dataSourceNamed(choice.checked(name)));
            } catch (DataSourceChoice.Refused e) {
                problems.add("outbox.store." + store + ".datasource: " + e.getMessage());
            }
        });
        chosen = problems.isEmpty() ? found : Map.of();
        return problems;
    }

    /** If stores share a data source, the default store comes first. */
    @Override
    public Optional<String> storeOfUnit(String unit, ClassLoader loader) {
        return new DataSourceChoice(loader).ofUnit(unit).flatMap(name -> chosen.entrySet().stream()
                .filter(store -> store.getValue().name().equals(name))
                .map(Map.Entry::getKey)
                .findFirst());
    }

    @Override
    public Set<String> dataSourcesOfUnits() {
        return dataSourcesOfUnits;
    }

    @Override
    public Set<String> jtaUnits() {
        return jtaUnits;
    }

    private NamedDataSource dataSourceNamed(String name) throws DataSourceChoice.Refused {
        String advice = "Check the name and the server's configuration. An EAR may start on a thread that sees only"
                + " global names: give its data source one.";
        return new NamedDataSource(
                name, new JndiResource<>(DataSource.class, List.of(name), dataSourceLookup(name), advice));
    }

    /** Returns the way to look up the chosen data source, or refuses its name. */
    protected JndiResource.Lookup dataSourceLookup(String name) throws DataSourceChoice.Refused {
        return JndiResource::lookUp;
    }

    /** The service that {@link #userTransaction()} needs. */
    protected JndiResource<?> transactionService() {
        return userTransaction;
    }

    @Override
    public boolean resolve() {
        // Every service is tried, since the next thread may not see the ones that this thread does.
        return !chosen.isEmpty()
                && Stream.concat(
                                chosen.values().stream().map(NamedDataSource::resource),
                                Stream.of(transactionService(), registry, scheduler, threads))
                        .map(JndiResource::resolve)
                        .reduce(true, Boolean::logicalAnd);
    }

    @Override
    public boolean mayStartSingletonsLater() {
        return true;
    }

    @Override
    public DataSource dataSource(String store) {
        return chosen(store).resource().get();
    }

    @Override
    public String dataSourceName(String store) {
        return chosen(store).name();
    }

    @Override
    public UserTransaction userTransaction() {
        return userTransaction.get();
    }

    @Override
    public TransactionSynchronizationRegistry transactionRegistry() {
        return registry.get();
    }

    @Override
    public ScheduledExecutorService scheduler() {
        return scheduler.get();
    }

    @Override
    public ThreadFactory threads() {
        return threads.get();
    }

    private NamedDataSource chosen(String store) {
        NamedDataSource dataSource = chosen.get(store);
        if (dataSource == null) {
            throw new IllegalStateException("The outbox has no data source before the deployment is validated.");
        }
        return dataSource;
    }
}
