package io.cdioutbox.internal.telemetry;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The attributes for what happens in one store. Histograms leave the tenant out, since each of their series has some
 * twenty buckets. Any thread may call it.
 */
final class StoreAttributes {
    private static final AttributeKey<String> STORE = stringKey("outbox.store");
    private static final AttributeKey<String> TENANT = stringKey("outbox.tenant");

    /** The store of every tenant. No named store can have this name. */
    private static final String OF_A_TENANT = "(tenant)";

    /** For spans, counters and gauges. */
    final Attributes full;

    final Attributes forHistograms;

    private final Map<String, Handler> handlers;
    private final Map<String, OfHandler> byHandler = new ConcurrentHashMap<>();

    /** The store's attributes with those of a handler. */
    record OfHandler(Attributes full, Attributes forHistograms) {}

    /** An application with one store names none. {@code handlers} go by their names. */
    StoreAttributes(StoreId store, boolean hasSeveralStores, Map<String, Handler> handlers) {
        this.handlers = handlers;
        forHistograms = hasSeveralStores
                ? Attributes.of(STORE, store.tenant() ? OF_A_TENANT : store.name())
                : Attributes.empty();
        full = store.tenant()
                ? forHistograms.toBuilder().put(TENANT, store.name()).build()
                : forHistograms;
    }

    OfHandler ofHandler(String name) {
        OfHandler known = byHandler.get(name);
        return known != null ? known : byHandler.computeIfAbsent(name, this::create);
    }

    Attributes ofQueue(String queue) {
        return full.toBuilder().put(AttributeKeys.QUEUE, queue).build();
    }

    List<OfHandler> ofAllHandlers() {
        return handlers.keySet().stream().map(this::ofHandler).toList();
    }

    private OfHandler create(String name) {
        Attributes own = AttributeKeys.of(requireNonNull(handlers.get(name)));
        return new OfHandler(
                own.toBuilder().putAll(full).build(),
                own.toBuilder().putAll(forHistograms).build());
    }
}
