package io.cdioutbox.internal.cdi;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Delivery;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Row;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Delivery} of a row that has its body. It gives the current names of the handler and the queue, not the
 * stored ones.
 */
record RowDelivery(Row row, String handler, String queue, StoreId store) implements Delivery {

    @Override
    public String id() {
        return row.envelope().deliveryId();
    }

    @Override
    public int attempt() {
        return row.attempts() + 1;
    }

    @Override
    public Instant firedAt() {
        Instant occurredAt = row.envelope().occurredAt();
        return occurredAt != null
                ? occurredAt
                : Instant.ofEpochMilli(row.envelope().firedAt());
    }

    @Override
    public @Nullable String key() {
        return requireNonNull(row.body()).key();
    }

    @Override
    public Map<String, String> headers() {
        return headersOf(row);
    }

    static Map<String, String> headersOf(Row row) {
        return Headers.read(row.envelope().trace(), row.envelope().context());
    }

    @Override
    public String type() {
        return row.envelope().type();
    }

    @Override
    public int version() {
        return row.envelope().version();
    }

    @Override
    public String payload() {
        return requireNonNull(row.body()).payload();
    }

    /** Without the payload, since this ends up in logs. */
    @Override
    public String toString() {
        return "Delivery " + id() + " to " + handler + ", attempt " + attempt();
    }
}
