package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.internal.failure.Causes;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a store for each tenant that the application lists. Any thread may call it. */
final class TenantStores {
    private static final System.Logger LOG = System.getLogger(TenantStores.class.getName());
    private static final long LIST_INTERVAL = SECONDS.toNanos(5);
    private static final long LIST_INTERVAL_WHEN_EXPECTING = MILLISECONDS.toNanos(500);
    private static final Duration CALLER_WAIT = Duration.ofSeconds(30);
    private static final int PREPARED_AT_ONCE = 4;
    private static final int LONGEST_NAME = 200;

    private final SharedServices shared;
    private final Function<StoreSource, StoreRuntime> factory;
    private final Map<String, StoreRuntime> stores = new ConcurrentSkipListMap<>();
    /** The stores of removed tenants in which something still runs. A tenant that is back waits for its old store. */
    private final Set<StoreRuntime> closing = ConcurrentHashMap.newKeySet();

    private @Nullable FutureTask<?> listing;
    private long listedAt = System.nanoTime() - LIST_INTERVAL;
    private volatile boolean expecting;
    private volatile @Nullable String problem;

    TenantStores(SharedServices shared, Function<StoreSource, StoreRuntime> factory) {
        this.shared = shared;
        this.factory = factory;
    }

    Collection<StoreRuntime> known() {
        return stores.values();
    }

    /** Why the last list could not be used, or not all of it. It quotes no exception. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** Asks for the list again if the tenant is new. */
    StoreRuntime get(String tenant) {
        StoreRuntime store = stores.get(tenant);
        // A listing that was under way may have begun before the tenant was added.
        for (int round = 0; store == null && round < 2 && shared.tenants().isPresent(); round++) {
            awaitList();
            store = stores.get(tenant);
        }
        if (store == null) {
            String name = tenant.replaceAll("\\p{Cntrl}", "?");
            throw new IllegalArgumentException(
                    "There is no tenant \"" + name + "\", so nothing would deliver its events. "
                            + problem().orElse("A bean of type Tenants must list it in all() before it is used."));
        }
        return store;
    }

    /** Another node has committed in a store that has not started here, which may be a new tenant's. */
    void expect(StoreId store) {
        if (store.tenant() && !stores.containsKey(store.name())) {
            expecting = true;
        }
    }

    /** Lists the tenants when that is due, and starts and stops their stores. It never blocks. */
    void tick() {
        if (shared.tenants().isEmpty()) {
            return;
        }
        listIfDue();
        closing.removeIf(this::close);
        List<StoreRuntime> waiting =
                stores.values().stream().filter(store -> !store.isDelivering()).toList();
        long busy = waiting.stream().filter(store -> store.preparation.isBusy()).count();
        for (StoreRuntime store : waiting) {
            if (busy < PREPARED_AT_ONCE && !store.preparation.isBusy()) {
                store.preparation.retryIfDue();
                busy += store.preparation.isBusy() ? 1 : 0;
            }
            startIfPrepared(store);
        }
    }

    void startIfPrepared(StoreRuntime store) {
        if (closing.stream().noneMatch(old -> old.id().equals(store.id()))) {
            store.startDeliveringIfPrepared();
        }
    }

    private boolean close(StoreRuntime store) {
        store.forbidStart();
        boolean closed = store.relay().close();
        if (closed) {
            shared.features().forEach(feature -> feature.stop(store));
        }
        return closed;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The listing reports its own failure.
    private synchronized void listIfDue() {
        if (System.nanoTime() - listedAt >= (expecting ? LIST_INTERVAL_WHEN_EXPECTING : LIST_INTERVAL)) {
            startListing(shared.workers());
        }
    }

    /** The list is read on another thread, since the caller's transaction may be on another database. */
    private void awaitList() {
        try {
            startListing(work -> shared.platform().threads().newThread(work).start())
                    .get(CALLER_WAIT.toSeconds(), SECONDS);
        } catch (ExecutionException e) {
            throw new IllegalStateException("Tenants.all() failed", e.getCause());
        } catch (TimeoutException e) {
            throw new IllegalStateException("Tenants.all() has not returned for " + CALLER_WAIT.toSeconds() + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for Tenants.all()", e);
        }
    }

    /** Returns the listing that is under way, or starts one. */
    private synchronized FutureTask<?> startListing(Executor executor) {
        if (listing == null || listing.isDone()) {
            var next = new FutureTask<>(this::list, true);
            executor.execute(next);
            listing = next;
            listedAt = System.nanoTime();
            expecting = false;
        }
        return listing;
    }

    private void list() {
        Tenants tenants = shared.tenants().orElseThrow();
        var names = new HashSet<String>();
        try {
            shared.inRequest().execute(() -> names.addAll(tenants.all()));
        } catch (RuntimeException | Error e) {
            report("Tenants.all() fails, so the last list of tenants stays in force.", Causes.forLog(e));
            throw e;
        }
        if (names.removeIf(name -> !isValid(name))) {
            report(
                    "Tenants.all() lists a name that is left out. A name has 1 to " + LONGEST_NAME
                            + " characters, and no control character.",
                    "");
        } else {
            problem = null;
        }
        if (!names.equals(stores.keySet())) {
            update(tenants, names);
            LOG.log(INFO, "The outbox serves {0} tenants", names.size());
        }
    }

    private void update(Tenants tenants, Set<String> names) {
        for (StoreRuntime store : List.copyOf(stores.values())) {
            if (!names.contains(store.id().name())) {
                closing.add(store);
                stores.remove(store.id().name());
            }
        }
        names.stream()
                .filter(name -> !stores.containsKey(name))
                .forEach(name -> stores.put(name, factory.apply(StoreSource.ofTenant(shared, tenants, name))));
    }

    private static boolean isValid(@Nullable String name) {
        return name != null
                && !name.isEmpty()
                && name.length() <= LONGEST_NAME
                && name.chars().noneMatch(Character::isISOControl);
    }

    private void report(String sentence, String cause) {
        if (!sentence.equals(problem)) {
            LOG.log(WARNING, () -> sentence + cause);
        }
        problem = sentence;
    }
}
