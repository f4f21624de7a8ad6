package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Applications with several stores. Each busy store has a pool and tables of its own, on the trial's PostgreSQL. */
public final class Stores {
    private static final String BILLING = "billing";
    private static final String BUSY_TENANT = "busy";
    private static final int IDLE_TENANTS = 200;

    private Stores() {}

    @ApplicationScoped
    public static class WritingInBilling {
        @Inject
        Trial trial;

        @Inject
        @Store(BILLING)
        DataSource dataSource;

        @Durable(store = BILLING)
        void on(@Observes Order order) {
            trial.handle(List.of(order), dataSource);
        }
    }

    @ApplicationScoped
    public static class WritingForTenant {
        @Inject
        Trial trial;

        @Inject
        Tenants tenants;

        @Durable
        void on(@Observes Order order) {
            trial.handle(List.of(order), tenants.dataSource(Objects.requireNonNull(tenants.current())));
        }
    }

    /** Events are fired in the default store, and handled in a second one. */
    public static Deployment crossing() {
        return Deployment.of(WritingInBilling.class)
                .setting("outbox.store.billing.table-prefix", "billing_")
                .with((application, trial) -> {
                    TestDatabase database = trial.database();
                    application.store(BILLING, database.url(), database.user(), database.password());
                });
    }

    /** Events are fired and handled in the second store. */
    public static Deployment secondStore() {
        return crossing().firedIn(StoreId.named(BILLING)).firing(Checkout.Firing.into(BILLING));
    }

    /** The idle tenants are H2 databases in the same JVM, so the cost of their polls counts too. */
    public static Deployment manyTenants() {
        return Deployment.of(WritingForTenant.class)
                .firedIn(StoreId.ofTenant(BUSY_TENANT))
                .with(Stores::addTenants);
    }

    private static void addTenants(Application application, Trial trial) {
        TestDatabase database = trial.database();
        try {
            trial.execute("DROP SCHEMA IF EXISTS leases CASCADE; CREATE SCHEMA leases");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        String separator = database.url().contains("?") ? "&" : "?";
        application
                .database(database.url() + separator + "currentSchema=leases", database.user(), database.password())
                .tenant(BUSY_TENANT, database.url(), database.user(), database.password())
                .tenants(IntStream.range(0, IDLE_TENANTS)
                        .mapToObj(n -> "idle-" + n)
                        .toArray(String[]::new));
    }

    /** Waits until every store has its tables, so that no clock runs while they are made. */
    static void awaitTables(Outbox outbox) {
        outbox.stores().forEach(store -> outbox.in(store).statistics());
    }
}
