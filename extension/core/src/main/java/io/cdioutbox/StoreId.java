package io.cdioutbox;

/**
 * Identifies a <em>store</em>: one data source with the outbox's tables in it.
 *
 * @param name the name of a store in the settings, or the name of a tenant
 * @param tenant whether it is the database of one of the {@link Tenants}
 */
public record StoreId(String name, boolean tenant) {
    /** The store of {@code outbox.datasource}, or of the application's persistence unit. */
    public static final StoreId DEFAULT = named(Store.DEFAULT);

    /** The store that {@code outbox.store.<name>.datasource} declares, or for {@link Store#DEFAULT} the default one. */
    public static StoreId named(String name) {
        return new StoreId(name, false);
    }

    /** The store of a tenant. */
    public static StoreId ofTenant(String tenant) {
        return new StoreId(tenant, true);
    }

    /** Whether this is the default store. */
    public boolean isDefault() {
        return !tenant && name.equals(Store.DEFAULT);
    }

    /** Words for a message, such as {@code store billing} or {@code tenant acme}. */
    @Override
    public String toString() {
        return (tenant ? "tenant " : "store ") + name;
    }
}
