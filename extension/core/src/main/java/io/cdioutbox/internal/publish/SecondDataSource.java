package io.cdioutbox.internal.publish;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.platform.Enlistment;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.StoreException;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Explains why a transaction cannot use a second data source. An explanation takes the place of the server's exception,
 * and has it as a suppressed one. As a cause, it would read as a lost connection, for which an attempt is not counted.
 */
public final class SecondDataSource {
    private static final String NO_XA = ", and the two are not both XA. ";

    private final Platform platform;
    private final Map<StoreId, String> stores;
    private final boolean hasTenants;

    /** The latest transaction that has fired an event within {@link #committing}. */
    @SuppressWarnings("ThreadLocalUsage") // It is empty outside that method.
    private final ThreadLocal<@Nullable AtomicReference<@Nullable Fired>> watched = new ThreadLocal<>();

    private record Fired(StoreRuntime store, Enlistment enlistment) {}

    /** {@code stores} has the name of the data source of the default store, and of each named one. */
    public SecondDataSource(Platform platform, Map<StoreId, String> stores, boolean hasTenants) {
        this.platform = platform;
        this.stores = stores;
        this.hasTenants = hasTenants;
    }

    /** Runs the statements with which the calling thread's transaction begins to store events. */
    <T> T firing(StoreRuntime store, Supplier<T> statements) {
        T result = explaining(store, statements, "An event cannot be stored through ", remedyForFiring());
        AtomicReference<@Nullable Fired> latest = watched.get();
        if (latest != null) {
            latest.set(new Fired(store, platform.enlistment()));
        }
        return result;
    }

    /** Runs a method with its transaction, in which the application may ask for a second data source after an event. */
    public <T extends @Nullable Object> T committing(Callable<T> method) throws Exception {
        if (watched.get() != null) {
            return method.call();
        }
        var latest = new AtomicReference<@Nullable Fired>();
        watched.set(latest);
        try {
            return method.call();
        } catch (Exception e) {
            Fired fired = latest.get();
            if (fired == null || !fired.enlistment().neededXa(e)) {
                throw e;
            }
            String own = fired.store().dataSourceName();
            throw thrownAt(
                    e,
                    "An event is stored through " + describe(own, fired.store().id())
                            + ", but its transaction also uses "
                            + describe(others(own, fired.enlistment()), fired.enlistment())
                            + NO_XA + remedyForFiring());
        } finally {
            watched.remove();
        }
    }

    /** Runs statements of an {@code Outbox}, which join the calling thread's transaction if it has one. */
    public <T> T operating(StoreRuntime store, Supplier<T> statements) {
        return explaining(
                store,
                statements,
                "The Outbox cannot use ",
                "Make this call outside the transaction, or in a method that is @Transactional(REQUIRES_NEW).");
    }

    /** Explains the failure of a transaction in which the outbox has called a handler, if that lacked XA. */
    public Optional<RuntimeException> ofHandler(
            String handler, StoreId store, Enlistment enlistment, Throwable failure) {
        boolean handled = Causes.chain(failure).stream()
                .anyMatch(cause -> cause instanceof PermanentFailure || cause instanceof RetryLater);
        if (handled || !enlistment.neededXa(failure)) {
            return Optional.empty();
        }
        String own = stores.getOrDefault(store, "a tenant's data source");
        List<String> others = others(own, enlistment);
        List<String> named = stores.entrySet().stream()
                .filter(other -> others.contains(other.getValue()))
                .map(other -> "@Durable(store = \"" + other.getKey().name() + "\")")
                .toList();
        String remedy = named.isEmpty()
                ? "Set outbox.store.<name>.datasource to the data source that the handler uses, and give the handler"
                        + " @Durable(store = \"<name>\")."
                : "Name the store that the handler writes to, with " + String.join(" or ", named) + '.';
        return Optional.of(thrownAt(
                failure,
                "The transaction of " + handler + " must use " + describe(own, store)
                        + ", which holds its event, but it also uses " + describe(others, enlistment) + NO_XA + remedy
                        + " If it only reads there, read in a method that is @Transactional(REQUIRES_NEW)."));
    }

    /** An explanation with the stack of the call that asked for the second connection. */
    private static RuntimeException thrownAt(Throwable failure, String message) {
        var explanation = new IllegalStateException(message);
        Causes.find(failure, SQLException.class).ifPresent(refusal -> {
            explanation.setStackTrace(refusal.getStackTrace());
            explanation.addSuppressed(refusal);
        });
        return explanation;
    }

    private <T> T explaining(StoreRuntime store, Supplier<T> statements, String problem, String remedy) {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getTransactionStatus() != Status.STATUS_ACTIVE) {
            return statements.get();
        }
        try {
            T result = statements.get();
            if (hasTenants || stores.size() > 1) {
                registry.putResource(this, store);
            }
            return result;
        } catch (StoreException e) {
            Enlistment enlistment = platform.enlistment();
            if (!enlistment.neededXa(e)) {
                throw e;
            }
            String other = registry.getResource(this) instanceof StoreRuntime used && used != store
                    ? describe(used.dataSourceName(), used.id())
                    : describe(others(store.dataSourceName(), enlistment), enlistment);
            throw thrownAt(
                    e,
                    problem + describe(store.dataSourceName(), store.id()) + ": the transaction already uses " + other
                            + NO_XA + remedy);
        }
    }

    private String remedyForFiring() {
        if (hasTenants) {
            return "Fire into the store that the transaction writes to: that of the current tenant, or the one in @Store."
                    + " Use a transaction for each tenant. To write to a named store, give a handler @Durable(store = ...).";
        }
        return stores.size() == 1
                ? "Set outbox.datasource to the data source that the transaction writes to. Or declare that one in"
                        + " outbox.store.<name>.datasource, and fire into it with @Store(\"<name>\")."
                : "Fire into the store that the transaction writes to, with @Store. To write to the other database,"
                        + " give a handler @Durable(store = ...).";
    }

    /** The data source that the server names, or else those of the stores and the persistence units. */
    private List<String> others(String own, Enlistment enlistment) {

        var known = new TreeSet<>(stores.values());
        known.addAll(platform.dataSourcesOfUnits());
        known.remove(own);
        // The outbox does not know the JNDI name of a tenant's data source, so any unknown name may be that one.
        boolean isTenants = !stores.containsValue(own);
        List<String> joined = enlistment.dataSources().stream()
                .filter(name -> isTenants ? known.stream().anyMatch(other -> isSame(name, other)) : !isSame(name, own))
                .toList();
        return joined.isEmpty()
                ? List.copyOf(known)
                : joined.stream()
                        .map(name -> known.stream()
                                .filter(spelling -> isSame(name, spelling))
                                .findFirst()
                                .orElse(name))
                        .toList();
    }

    private static boolean isSame(String joined, String declared) {
        return declared.equals(joined) || declared.equals("java:/" + joined);
    }

    /** The application may also have data sources that the outbox does not know. */
    private String describe(List<String> candidates, Enlistment enlistment) {
        if (candidates.size() == 1
                && enlistment.dataSources().stream().anyMatch(name -> isSame(name, candidates.get(0)))) {
            return candidates.get(0);
        }
        return candidates.stream()
                .collect(joining(" or ", "another data source" + (candidates.isEmpty() ? "" : ", probably "), ""));
    }

    private String describe(String dataSource, StoreId store) {
        return stores.size() == 1 && !hasTenants ? dataSource : dataSource + " (" + store + ')';
    }
}
