package io.cdioutbox.internal.runtime;

import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.jdbc.FoundTables;
import io.cdioutbox.internal.jdbc.connection.Deadlines;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.relay.cluster.InMemoryLeases;
import io.cdioutbox.internal.relay.cluster.NoWakeSignal;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.StoreException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** The application's stores, on one relay: the default store, the named ones and the tenants. Any thread may call it. */
public final class Stores {
    /** The driver, the parser and the event each copy a payload, about 8 bytes a character. That makes a quarter of the heap. */
    private static final int HEAP_PER_PAYLOAD_CHARACTER = 32;

    final Relay relay;
    final TenantStores tenants;
    final Deadlines deadlines;
    private final SharedServices shared;
    private final DistinctTables tables = new DistinctTables();
    private final StoreRuntime defaultStore;
    /** The default store first. */
    private final Map<String, StoreRuntime> named = new LinkedHashMap<>();

    private volatile boolean introduced;
    private volatile boolean joinedEarly;

    Stores(SharedServices shared) {
        this.shared = shared;
        deadlines = new Deadlines(shared.workers());
        tenants = new TenantStores(shared, this::newStore, tables::release);
        StoreSource source = StoreSource.named(shared, Store.DEFAULT);
        relay = new Relay(relayOptions(), shared.handlers(), relayParts(source));
        defaultStore = newStore(source);
        named.put(Store.DEFAULT, defaultStore);
        shared.settings()
                .namedStores()
                .keySet()
                .forEach(name -> named.put(name, newStore(StoreSource.named(shared, name))));
    }

    public StoreRuntime defaultStore() {
        return defaultStore;
    }

    /** The store for an event that is fired now with no {@link Store} qualifier. */
    public StoreRuntime current() {
        return get(shared.scope().current());
    }

    /** Throws {@link IllegalArgumentException} with the remedy if there is no such store. */
    public StoreRuntime get(StoreId id) {
        if (id.tenant()) {
            return tenants.get(id.name());
        }
        StoreRuntime store = named.get(id.name());
        if (store == null) {
            throw new IllegalArgumentException(unknownStore(id.name(), named.keySet()));
        }
        return store;
    }

    public static String unknownStore(String name, Collection<String> known) {
        return "There is no store \"" + name + "\". The stores are " + known
                + ". Correct the name, or set outbox.store." + name.toLowerCase(Locale.ROOT) + ".datasource."
                + (name.equals(name.toLowerCase(Locale.ROOT)) ? "" : " A store's name is in lower case.");
    }

    /** The default store, the named ones, and the tenants that are known now. */
    public List<StoreRuntime> all() {
        return Stream.concat(named.values().stream(), tenants.known().stream()).toList();
    }

    /** As {@link #all}, but just after the start it waits for the first list of tenants. */
    public List<StoreId> ids() {
        tenants.awaitFirstList();
        return all().stream().map(StoreRuntime::id).toList();
    }

    /** Why the list of tenants may be incomplete or out of date. */
    public Optional<String> problemOfTenants() {
        return tenants.problem();
    }

    /** The default store and the named ones. */
    Collection<StoreRuntime> named() {
        return named.values();
    }

    /** Whether the node has joined the cluster, or is trying to. */
    boolean hasJoined() {
        return joinedEarly || defaultStore.isDelivering();
    }

    /** Whether the leases are in the default store, so that no store can deliver without it. */
    boolean needsDefaultStore() {
        return shared.leases().isEmpty() && !hasNoLeases();
    }

    /** One try to make a store ready for events. */
    void prepare(StoreRuntime store) {
        boolean isDefault = store.id().isDefault();
        store.database().prepare(found -> {
            if (!isDefault) {
                // The default store introduces this node to the others, and has the first claim on its tables.
                defaultStore.preparation.awaitHandshake();
            }
            if (store.id().tenant()) {
                claimForTenant(store, found);
            } else if (shared.scope().hasSeveralStores()) {
                tables.claim(store, found).forEach(tenants::replace);
            }
        });
        store.checkDataSource();
        if (isDefault) {
            relay.introduce(store.relay());
        } else if (!needsDefaultStore()) {
            relay.introduce(defaultStore.relay());
            introduced = true;
        }
    }

    /**
     * Tables that are marked for another listed tenant are that tenant's, or a copy of them. That tenant claims first, so
     * a wrong data source never takes its events, in whatever order the tenants start.
     */
    private void claimForTenant(StoreRuntime store, FoundTables found) {
        String tenant = store.id().name();
        Optional<Long> owner = found.owner();
        Optional<Long> foreign = owner.filter(mark -> mark != FoundTables.markOf(tenant));
        foreign.flatMap(tenants::withMark).ifPresent(other -> awaitOwner(store, other));
        tables.claim(store, found).forEach(tenants::replace);
        if (foreign.isPresent()) {
            found.setOwner(tenant);
        } else if (owner.isEmpty() && !found.setFirstOwner(tenant)) {
            tables.release(store);
            claimForTenant(store, found);
        }
    }

    private static void awaitOwner(StoreRuntime store, StoreRuntime owner) {
        try {
            owner.awaitDatabase();
        } catch (IllegalStateException e) {
            throw new StoreException(
                    StoreException.Kind.UNREACHABLE,
                    "The tables of the " + store.id() + " were last used by the " + owner.id() + ", whose own database"
                            + " must answer first. Check what Tenants.dataSource returns for both.",
                    e);
        }
    }

    /** Joins the cluster if the leases are elsewhere, and another store is ready before the default one. */
    void joinIfIntroduced() {
        if (introduced && !hasJoined() && !defaultStore.isStopped()) {
            joinedEarly = true;
            relay.join();
        }
    }

    private boolean hasNoLeases() {
        return shared.settings().get(CoreSettings.LEASES).equals("none");
    }

    private StoreRuntime newStore(StoreSource source) {
        var store = new StoreRuntime(shared, source, this);
        shared.features().forEach(feature -> feature.start(store));
        return store;
    }

    private Relay.Options relayOptions() {
        Settings settings = shared.settings();
        return new Relay.Options(
                UUID.randomUUID().toString(),
                settings.get(CoreSettings.WORKER_ENABLED),
                settings.get(CoreSettings.CONCURRENCY),
                settings.get(CoreSettings.POLL_INTERVAL),
                settings.get(CoreSettings.LEASE_DURATION),
                Runtime.getRuntime().maxMemory() / HEAP_PER_PAYLOAD_CHARACTER);
    }

    private Relay.Parts relayParts(StoreSource source) {
        Settings settings = shared.settings();
        Database database = source.database();
        return new Relay.Parts(
                shared.leases()
                        .orElseGet(
                                () -> hasNoLeases() ? InMemoryLeases.afterUnknownEnd(leaseKeys()) : database.leases()),
                shared.wakeSignal()
                        .orElseGet(() -> settings.get(CoreSettings.WAKE).equals("auto")
                                ? database.wakeSignal(shared.workers())
                                : new NoWakeSignal()),
                shared.workers(),
                source.time(),
                new Random(),
                tenants::expect);
    }

    /** The keys that a lease of this application would claim. */
    private List<String> leaseKeys() {
        var ids = new ArrayList<>(List.of(StoreId.DEFAULT));
        shared.settings().namedStores().keySet().forEach(name -> ids.add(StoreId.named(name)));
        shared.tenants().ifPresent(any -> ids.add(StoreId.ofTenant("")));
        return ids.stream()
                .flatMap(id -> shared.handlers().queues().stream().map(queue -> QueueKeys.inLease(id, queue)))
                .toList();
    }
}
