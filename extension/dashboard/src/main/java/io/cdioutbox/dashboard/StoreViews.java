package io.cdioutbox.dashboard;

import io.cdioutbox.Health;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Decides which stores a request may see, and keeps a view of each one that was asked for. Call it on the request's thread. */
final class StoreViews {
    private final Outbox outbox;
    private final Function<Outbox, StoreView> factory;
    private final Map<StoreId, StoreView> views = new ConcurrentHashMap<>();

    StoreViews(Outbox outbox, Function<Outbox, StoreView> factory) {
        this.outbox = outbox;
        this.factory = factory;
    }

    /** The stores that the request may see, and their joint health. */
    JsonResponse list(QueryParameters query) {
        choose(query.only());
        Optional<StoreId> tenant = currentTenant();
        List<StoreId> stores = tenant.map(List::of).orElseGet(outbox::stores);
        Health health = tenant.map(this::open).orElse(outbox).health();
        return JsonResponse.ok(Map.of(
                "items", stores.stream().map(StoreParameter::of).toList(),
                "health", health.findings().stream().map(JsonViews::finding).toList()));
    }

    StoreView of(QueryParameters query) {
        Outbox chosen = open(choose(query));
        forgetRemovedTenants();
        return views.computeIfAbsent(chosen.store(), unused -> factory.apply(chosen));
    }

    /** No server interrupts a task at undeploy. All jobs are stopped first, so that they end together. */
    void close() {
        List<BulkJob> running = views.values().stream()
                .flatMap(view -> view.jobs().running().stream())
                .toList();
        running.forEach(BulkJob::stop);
        BulkJob.awaitEnd(running);
    }

    /** A tenant is refused before the store is looked up, so that it cannot find out which others exist. */
    private StoreId choose(QueryParameters query) {
        Optional<StoreId> tenant = currentTenant();
        StoreId chosen = query.store().or(() -> tenant).orElse(StoreId.DEFAULT);
        if (tenant.isPresent() && !tenant.get().equals(chosen)) {
            throw HttpException.forbidden("This request is made as the " + tenant.get()
                    + ", and can see no other store. Leave out the parameters store and tenant.");
        }
        return chosen;
    }

    private Optional<StoreId> currentTenant() {
        return Optional.of(outbox.store()).filter(StoreId::tenant);
    }

    private Outbox open(StoreId store) {
        try {
            return outbox.in(store);
        } catch (IllegalArgumentException unknown) {
            throw HttpException.notFound(
                    "There is no " + store + ". Choose one from the list on the page, or from GET stores.");
        }
    }

    private void forgetRemovedTenants() {
        Set<StoreId> known = Set.copyOf(outbox.stores());
        views.forEach((store, view) -> {
            // The list may be older than a view that another request has just added.
            if (!known.contains(store) && !outbox.stores().contains(store) && views.remove(store, view)) {
                view.jobs().running().ifPresent(BulkJob::stop);
            }
        });
    }
}
