package io.cdioutbox;

import java.util.Map;

/**
 * Carries a context, such as a tenant or a locale, from the thread that fires an event to the thread that handles it.
 * Implement it in a CDI bean. The outbox calls every such bean, from many threads.
 *
 * <pre>{@code
 * public Map<String, String> capture() {
 *     return Map.of("tenant", Tenant.current());
 * }
 *
 * public Restored restore(Map<String, String> headers) {
 *     Tenant.set(headers.get("tenant"));
 *     return Tenant::clear;
 * }
 * }</pre>
 */
public interface ContextPropagator {

    /**
     * Returns the headers to store with the event that this thread is firing. They are not encrypted: store a user's
     * name, never a token. Firing fails if this method throws, if two propagators give one header different values, or
     * if all headers together exceed 8,192 characters when URL-encoded.
     */
    Map<String, String> capture();

    /**
     * Sets up the context in the handler's request context, before its transaction begins. If this method throws, the
     * attempt fails and the handler does not run.
     *
     * @param headers the headers of all propagators; this propagator's own may be missing
     */
    Restored restore(Map<String, String> headers);

    /**
     * Return true if the headers only inform, as a correlation id does, and do not change what a handler may see or do.
     * Events that differ only in such headers may share a {@link Batch}. {@link #restore} then gets only the headers
     * that are equal in the whole batch, and each of {@link Batch#deliveries()} has its event's own.
     *
     * <p>Never return true for a tenant or a user. The outbox asks when an event is fired, and stores the answer with it.
     */
    default boolean onlyInforms() {
        return false;
    }

    /** Clears the context from the thread. The outbox closes it after the transaction, whatever the outcome. */
    @FunctionalInterface
    interface Restored extends AutoCloseable {
        @Override
        void close();
    }
}
