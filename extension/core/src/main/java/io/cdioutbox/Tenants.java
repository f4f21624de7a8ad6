package io.cdioutbox;

import java.util.Collection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Implement this as a bean if each tenant has a database of its own. Each tenant then is a store, whose tables the
 * outbox creates. Tenants may come and go while the application runs. The methods are called from many threads.
 *
 * <p>A tenant's name has 1 to 200 characters and no control character. It appears in logs, metrics and health.
 */
public interface Tenants {

    /**
     * Lists the tenants, and should give the same on every node. The outbox calls it every five seconds, in a request
     * context and with no transaction. It stops delivering for a tenant that is no longer listed, and leaves its tables
     * as they are. If this throws, the last list stays in force.
     */
    Collection<String> all();

    /**
     * Returns the tenant of the calling thread, or null for the default store. It is called at each {@code fire}, so it
     * should be quick. A tenant that {@link #all} does not list is refused.
     */
    @Nullable
    String current();

    /**
     * Returns the tenant's JTA data source. The outbox calls it when it first meets the tenant, and again each time that
     * it throws. It keeps the result for as long as the tenant is listed, and never closes it.
     */
    DataSource dataSource(String tenant);

    /**
     * Makes the tenant current on the calling thread, around a handler or an observer of the outbox's own events. A
     * request context is active. Closing the result must restore what the thread had before.
     */
    ContextPropagator.Restored enter(String tenant);
}
