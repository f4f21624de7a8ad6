package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.jdbc.FoundTables;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a store for each tenant that the application lists. Any thread may call it. */
final class TenantStores {
    private static final System.Logger LOG = System.getLogger(TenantStores.class.getName());
    private static final int PREPARED_AT_ONCE = 4;

    private final SharedServices shared;
    private final Function<StoreSource, StoreRuntime> factory;
    private final Consumer<StoreRuntime> onClosed;
    private final TenantList list;
    private final Map<String, StoreRuntime> stores = new ConcurrentSkipListMap<>();
    /** The stores of removed tenants in which something still runs. A tenant that is back waits for its old store. */
    private final Set<StoreRuntime> closing = ConcurrentHashMap.newKeySet();

    private volatile @Nullable String refusal;

    TenantStores(SharedServices shared, Function<StoreSource, StoreRuntime> factory, Consumer<StoreRuntime> onClosed) {
        this.shared = shared;
        this.factory = factory;
        this.onClosed = onClosed;
        list = new TenantList(shared, this::update);
    }

    Collection<StoreRuntime> known() {
        return stores.values();
    }

    /** The store of the listed tenant that has this {@linkplain FoundTables#markOf mark}. */
    synchronized Optional<StoreRuntime> withMark(long mark) {
        return stores.values().stream()
                .filter(store -> FoundTables.markOf(store.id().name()) == mark)
                .findFirst();
    }

    /** Why the last list could not be used, or not all of it. It quotes no exception. */
    Optional<String> problem() {
        return list.problem();
    }

    /** From now on {@link #get} throws with this message. */
    void refuseCallers(String message) {
        refusal = message;
    }

    void awaitFirstList() {
        if (shared.tenants().isPresent()) {
            list.awaitFirst();
        }
    }

    /** Asks for the list again if the tenant is new. */
    StoreRuntime get(String tenant) {
        if (refusal != null) {
            throw new IllegalStateException(refusal);
        }
        StoreRuntime store = stores.get(tenant);
        // A listing that was under way may have begun before the tenant was added.
        for (int round = 0; store == null && round < 2 && shared.tenants().isPresent(); round++) {
            list.await();
            store = stores.get(tenant);
        }
        if (store == null) {
            String name = tenant.replaceAll("\\p{Cntrl}", "?");
            throw new IllegalArgumentException(
                    "There is no tenant \"" + name + "\", so nothing would deliver its events."
                            + " A bean of type Tenants must list it in all() before it is used."
                            + problem().map(" "::concat).orElse(""));
        }
        return store;
    }

    /** Another node has committed in a store that has not started here, which may be a new tenant's. */
    void expect(StoreId store) {
        if (store.tenant() && !stores.containsKey(store.name())) {
            list.expectChange();
        }
    }

    /** Closes a tenant's store, and gives the tenant a new one that has yet to be prepared. */
    synchronized void replace(StoreRuntime store) {
        String name = store.id().name();
        if (stores.get(name) == store) {
            closing.add(store);
            add(name);
            // The next tick would be too late: another store is about to deliver from these tables.
            store.forbidStart();
            store.relay().close();
        }
    }

    /** Lists the tenants when that is due, and starts and stops their stores. It never blocks. */
    void tick() {
        if (shared.tenants().isEmpty()) {
            return;
        }
        list.readIfDue();
        closing.removeIf(this::close);
        List<StoreRuntime> waiting =
                stores.values().stream().filter(store -> !store.isDelivering()).toList();
        waiting.forEach(this::startIfPrepared);
        prepareSome(waiting);
    }

    void startIfPrepared(StoreRuntime store) {
        if (closing.stream().noneMatch(old -> old.id().equals(store.id()))) {
            store.startDeliveringIfPrepared();
        }
    }

    /** The longest wait comes first, so that the retries of tenants that are down keep no other from its turn. */
    private static void prepareSome(List<StoreRuntime> waiting) {
        record Due(DatabasePreparation preparation, long waited) {}
        long now = System.nanoTime();
        long busy = waiting.stream().filter(store -> store.preparation.isBusy()).count();
        waiting.stream()
                .map(store -> store.preparation)
                .filter(DatabasePreparation::isDue)
                .map(preparation -> new Due(preparation, now - preparation.triedAt()))
                .sorted(Comparator.comparingLong(Due::waited).reversed())
                .limit(Math.max(0, PREPARED_AT_ONCE - busy))
                .forEach(due -> due.preparation().retryIfDue());
    }

    private boolean close(StoreRuntime store) {
        boolean closed = store.relay().close();
        if (closed) {
            onClosed.accept(store);
            shared.features().forEach(feature -> feature.stop(store));
        }
        return closed;
    }

    private synchronized void update(Set<String> names) {
        if (names.equals(stores.keySet())) {
            return;
        }
        for (StoreRuntime store : List.copyOf(stores.values())) {
            if (!names.contains(store.id().name())) {
                closing.add(store);
                store.forbidStart();
                stores.remove(store.id().name());
                LOG.log(INFO, "The {0} is no longer listed. Any events in its tables wait until it is.", store.id());
            }
        }
        names.stream().sorted().filter(name -> !stores.containsKey(name)).forEach(this::add);
        LOG.log(INFO, "The outbox serves {0} tenants", names.size());
    }

    private void add(String name) {
        stores.put(
                name,
                factory.apply(StoreSource.ofTenant(shared, shared.tenants().orElseThrow(), name)));
    }
}
