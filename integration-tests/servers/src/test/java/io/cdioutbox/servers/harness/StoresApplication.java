package io.cdioutbox.servers.harness;

import io.cdioutbox.servers.app.stores.Accounts;

/** An application with named stores and tenants, which leaves the outbox to find the default store's data source. */
public final class StoresApplication {
    private StoresApplication() {}

    public static Application named(String name) {
        return new Application(name)
                .unit("billing", "jdbc/billing")
                .setting("store.billing.datasource", "jdbc/billing")
                .setting("store.audit.datasource", "jdbc/xa")
                .setting("store.audit.table-prefix", name + "a_")
                .setting("queue.misplaced.retry.max-attempts", "1")
                .model(Accounts.class.getPackage());
    }
}
