package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How stores and tenants start and stop, also when a database or the application's {@link Tenants} misbehaves. */
class StoreStartTest extends OnPostgres {
    private final TenantDatabases tenants = new TenantDatabases();

    record Sale(@OrderingKey String key, int number) {}

    @ApplicationScoped
    static class Sales {
        @Inject
        Script script;

        @Durable
        void book(@Observes Sale sale, Delivery delivery) {
            String entry = delivery.store().name() + " " + sale.number();
            script.called(entry);
            script.act(entry);
        }
    }

    @AfterEach
    void closeTenants() {
        tenants.calls.openAllGates();
        stopNodes();
        tenants.close();
    }

    @Test
    void whileTheListFailsTheLastOneStaysInForce() {
        tenants.add("acme");
        start(shop()).outbox().stores();
        tenants.calls.failAlways("all");
        tenants.add("bolt");

        assertThatThrownBy(() -> fire("bolt", 1)).hasMessage("Tenants.all() failed");
        fire("acme", 1);
        tenants.calls.mend("all");
        fire("bolt", 2);

        awaitCalls("acme 1", "bolt 2");
    }

    @Test
    void aListThatHangsIsAbandonedAndItsLateAnswerIgnored() {
        tenants.add("acme");
        Script.Gate hanging = tenants.calls.block("all");
        start(shop());
        hanging.awaitReached();
        tenants.add("bolt");

        await().until(() -> tenants.calls.calls("all") > 1);
        fire("bolt", 1);
        Script.Gate next = tenants.calls.gate();
        tenants.calls.on("all", next::pass);
        hanging.open();
        fire("acme", 1);

        awaitCalls("acme 1", "bolt 1");
        assertThat(outbox.stores()).contains(StoreId.ofTenant("bolt"));
    }

    @Test
    void theListMayQueryTheDefaultDatabaseWhileTheCallerWritesToATenants() {
        tenants.add("acme");
        start(shop());
        tenants.calls.on(
                "all", () -> node.bean(DataSource.class).getConnection().close());

        node.transaction(() -> {
            fire("acme", 1);
            tenants.add("bolt");
            outbox.in(StoreId.ofTenant("bolt"));
        });

        awaitCalls("acme 1");
    }

    @Test
    void badNamesAreLeftOutAndAnUnlistedTenantIsRefused() {
        String odd = "Müller & Söhne, Köln@a/b%20";
        tenants.add(odd);
        tenants.listed.addAll(Arrays.asList(null, "", "x".repeat(201), "two\nlines", odd));
        start(shop());

        assertThat(outbox.stores()).containsExactly(StoreId.DEFAULT, StoreId.ofTenant(odd));
        assertThatThrownBy(() -> fire("two\nlines", 1))
                .hasMessageContainingAll("no tenant \"two?lines\"", "no control character");
        assertThatThrownBy(() -> fire("ghost", 1)).hasMessageContainingAll("no tenant \"ghost\"", "must list it");
        fire(odd, 1);
        awaitCalls(odd + " 1");
    }

    @Test
    void aTenantWhoseDataSourceFailsIsRefusedUntilItWorks() {
        tenants.add("acme", "bolt");
        tenants.calls.failAlways("dataSource acme");
        start(shop());

        assertThatThrownBy(() -> fire("acme", 1)).hasMessageContaining("the data source of the tenant acme");
        fire("bolt", 1);
        tenants.calls.mend("dataSource acme");
        fire("acme", 2);

        awaitCalls("acme 2", "bolt 1");
    }

    @ApplicationScoped
    static class FiresAtStart {
        void fire(@Observes Startup startup, Tenants tenants, UserTransaction transaction, Event<Sale> sales)
                throws Exception {
            var acme = tenants.enter("acme");
            transaction.begin();
            sales.fire(new Sale("key", 1));
            transaction.commit();
            acme.close();
        }
    }

    @Test
    void aStartupObserverMayFireForATenant() {
        tenants.add("acme");

        start(shop().beans(FiresAtStart.class));

        awaitCalls("acme 1");
    }

    @Test
    void aShutdownWaitsForRunningHandlersAndTheNextStartGoesOnInOrder() {
        tenants.add("acme", "bolt");
        start(shop());
        Script.Gate acme = script.block("acme 0");
        Script.Gate bolt = script.block("bolt 0");
        IntStream.range(0, 3).forEach(number -> fire("acme", number));
        fire("bolt", 0);
        acme.awaitReached();
        bolt.awaitReached();

        var stopping = CompletableFuture.runAsync(node::close);
        await().until(() ->
                query("SELECT terms FROM outbox_lease").stream().noneMatch(terms -> terms.contains("serve")));
        acme.open();
        bolt.open();
        stopping.join();

        assertThat(query("SELECT node FROM outbox_lease")).isEmpty();
        assertThat(tenants.pool("acme").connectionsInUse()).isZero();
        start(shop());
        awaitCalls("acme 0", "acme 1", "acme 2", "bolt 0");
        assertThat(script.calls()).containsSubsequence("acme 0", "acme 1", "acme 2");
    }

    @Test
    void withLeasesElsewhereOtherStoresDeliverWhileTheDefaultOneIsDownAtStart() {
        tenants.add("acme");
        var tap = new Tap();
        tap.refuse();
        start(shop().store("billing").setting("outbox.leases", "none").wrapDataSource(tap::before));

        fire("acme", 1);
        node.transaction(outbox.in(StoreId.named("billing")).event(new Sale("key", 1))::fire);

        awaitCalls("acme 1", "billing 1");
        tap.open();
        fire(null, 1);
        awaitCalls("acme 1", "billing 1", "default 1");
    }

    @Test
    void withLeasesInTheDefaultStoreATenantTakesEventsUntilThatIsUp() {
        tenants.add("acme");
        var tap = new Tap();
        tap.refuse();
        start(shop().wrapDataSource(tap::before));

        fire("acme", 1);
        assertThat(script.calls()).isEmpty();
        tap.open();

        awaitCalls("acme 1");
    }

    @Test
    void aTenantWithoutTablesIsRefusedWhereTheSchemaIsOnlyValidated() {
        tenants.add("acme");
        start(shop());
        fire("acme", 1);
        awaitCalls("acme 1");
        tenants.add("bolt");

        redeploy(shop().setting("outbox.schema", "validate"));

        assertThatThrownBy(() -> fire("bolt", 1)).hasMessageContaining("tenant bolt");
        fire("acme", 2);
        awaitCalls("acme 1", "acme 2");
    }

    @Test
    void aMisconfiguredStoreFailsTheStartEvenIfTheDefaultOneHangs() {
        var tap = new Tap();
        tap.hangAt(script.gate());
        Application withoutTables = working(Sales.class)
                .store("billing")
                .setting("outbox.store.billing.schema", "validate")
                .wrapDataSource(tap::before);

        assertThatThrownBy(() -> start(withoutTables)).hasStackTraceContaining("cannot start: the pool of billing");
    }

    @Test
    void aNamedStoreOnTheTablesOfAnotherFailsTheDeployment() {
        Application twice = working(Sales.class).store("billing", database.url(), database.user(), database.password());
        start(working(Sales.class)).close();

        assertThatThrownBy(() -> start(twice))
                .hasMessageContainingAll(
                        "The store billing leads to the same tables as the store default",
                        "outbox.store.billing.table-prefix")
                .hasMessageNotContaining("jdbc:");

        start(twice.setting("outbox.store.billing.table-prefix", "billing_"));
        node.transaction(outbox.in(StoreId.named("billing")).event(new Sale("key", 1))::fire);
        awaitCalls("billing 1");
    }

    @Test
    void aTenantOnTheTablesOfAnotherStoreIsRefusedUntilThatHasGone() {
        tenants.add("acme");
        start(shop());
        fire("acme", 1);
        awaitCalls("acme 1");
        tenants.add("renamed", tenants.pool("acme").database);
        String otherUrl = database.url() + (database.url().contains("?") ? "&" : "?") + "ApplicationName=bolt";
        tenants.add("bolt", new TestDatabase(otherUrl, database.user(), database.password()));

        try (var log = new CapturedLog()) {
            assertThatThrownBy(() -> fire("renamed", 1))
                    .hasMessageContainingAll(
                            "The tenant renamed leads to the same tables as the tenant acme", "Tenants.dataSource");
            assertThatThrownBy(() -> outbox.in(StoreId.ofTenant("bolt")).waiting(Filter.all()))
                    .hasMessageContaining("The tenant bolt leads to the same tables as the store default");
            assertThat(log.messages()).noneMatch(message -> message.contains("jdbc:"));
        }
        assertThat(query("SELECT COUNT(*) FROM outbox_event_id")).containsExactly("0");

        tenants.listed.remove("acme");
        assertThatThrownBy(() -> fire("ghost", 1)).hasMessageContaining("no tenant");
        fire("renamed", 2);
        await().until(() -> script.calls("renamed 2") == 1);
    }

    @Test
    void aTenantKeepsItsTablesAcrossARestartInWhichAnotherComesFirst() {
        tenants.add("acme");
        start(shop().setting("outbox.worker.enabled", "false"));
        fire("acme", 1);
        node.close();
        tenants.add("aaa", tenants.pool("acme").database);
        tenants.calls.failAlways("dataSource acme");
        start(shop());

        assertThatThrownBy(() -> fire("aaa", 2)).hasMessageContaining("were last used by the tenant acme");
        tenants.calls.mend("dataSource acme");

        awaitCalls("acme 1");
        await().untilAsserted(() -> assertThatThrownBy(() -> fire("aaa", 2))
                .hasMessageContaining("The tenant aaa leads to the same tables as the tenant acme"));
    }

    @Test
    void aTenantGivesUpTheTablesOfADefaultStoreThatWasDown() {
        tenants.add("acme", database);
        var tap = new Tap();
        tap.refuse();
        start(shop().wrapDataSource(tap::before));
        Outbox acme = outbox.in(StoreId.ofTenant("acme"));
        assertThat(acme.waiting(Filter.all()).count()).isZero();

        tap.open();
        await().ignoreExceptions().until(() -> waiting().isEmpty());

        assertThatThrownBy(() -> fire("acme", 1)).hasMessageContaining("same tables as the store default");
    }

    /** Each unnamed H2 database in memory is private to its connection, yet all have one URL and one identity. */
    @Test
    void databasesThatOnlyLookAlikeAreBothServed() {
        tenants.add("acme", new TestDatabase("jdbc:h2:mem:", "sa", ""));
        tenants.add("bolt", new TestDatabase("jdbc:h2:mem:", "sa", ""));
        tenants.pool("acme").connections = 1;
        tenants.pool("bolt").connections = 1;
        start(shop());

        fire("acme", 1);
        fire("bolt", 2);

        awaitCalls("acme 1", "bolt 2");
    }

    private Application shop() {
        return working(Sales.class).bean(Tenants.class, tenants);
    }

    private void fire(String tenant, int number) {
        tenants.as(tenant, () -> node.fire(new Sale("key", number)));
    }

    private void awaitCalls(String... entries) {
        await().untilAsserted(() -> assertThat(script.calls()).containsExactlyInAnyOrder(entries));
    }
}
