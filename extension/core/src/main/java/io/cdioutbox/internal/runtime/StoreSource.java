package io.cdioutbox.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.DatabaseTime;
import io.cdioutbox.internal.store.Time;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * A store's database, before anything has connected to it.
 *
 * @param name what to call the data source in messages
 * @param time the store's clock
 */
record StoreSource(StoreId id, String name, Supplier<DataSource> dataSource, Time time, Database database) {

    /** The default store, or a named one. */
    static StoreSource named(SharedServices shared, String store) {
        Platform platform = shared.platform();
        return of(shared, StoreId.named(store), platform.dataSourceName(store), () -> platform.dataSource(store));
    }

    /** The application is asked for the data source on the thread that prepares it, until it gives one. */
    static StoreSource ofTenant(SharedServices shared, Tenants tenants, String tenant) {
        var found = new AtomicReference<DataSource>();
        return of(shared, StoreId.ofTenant(tenant), "the data source of the tenant " + tenant, () -> {
            if (found.get() == null) {
                shared.inRequest()
                        .execute(() ->
                                found.compareAndSet(null, shared.platform().adapt(tenants.dataSource(tenant))));
            }
            return requireNonNull(found.get(), "Tenants.dataSource returned null");
        });
    }

    /** A named store falls back on the general settings, but not on the dialect: it may be another kind of database. */
    private static StoreSource of(SharedServices shared, StoreId id, String name, Supplier<DataSource> dataSource) {
        Settings settings = shared.settings();
        boolean hasOwnSettings = !id.isDefault() && !id.tenant();
        var options = new Database.Options(
                settings.get(CoreSettings.TABLE_PREFIX, id),
                settings.get(CoreSettings.CREATE_SCHEMA, id),
                (hasOwnSettings
                                ? settings.findForStore(CoreSettings.DIALECT, id.name())
                                : settings.find(CoreSettings.DIALECT))
                        .orElse(null),
                settings.get(CoreSettings.LEASE_DURATION));
        var time = new DatabaseTime(shared.clock().orElse(null));
        return new StoreSource(
                id, name, dataSource, time, new Database(dataSource, shared.transactions(), time::millis, options));
    }
}
