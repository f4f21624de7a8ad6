package io.cdioutbox.weld;

import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Batch;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Delivery;
import io.cdioutbox.DeliveryFailed;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Inline;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.QueueDispatched;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode.Work;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing of one tenant is seen under another. Each observer records what it got, and under which tenant. */
class TenantIsolationTest extends OnPostgres {
    private final TenantDatabases tenants = new TenantDatabases();

    record Sale(@OrderingKey String of) {}

    record Receipt(String of) {}

    record Visit(String of) {}

    record Ping(String of) {}

    @ApplicationScoped
    static class Shop {
        @Inject
        Tenants tenants;

        @Inject
        Script script;

        @Inject
        Event<Receipt> receipts;

        @Durable(queue = "sales", maxAttempts = 1)
        void sell(@Observes Sale sale) {
            saw("sale of " + sale.of());
            script.act("sale of " + sale.of());
            receipts.fire(new Receipt(sale.of()));
        }

        @Durable(queue = "receipts")
        void print(@Observes Receipt receipt, Delivery delivery) {
            saw("receipt of " + receipt.of() + " in " + delivery.store());
        }

        @Durable(queue = "visits")
        void count(@Observes Batch<Visit> visits) {
            saw("visits of " + visits.events().stream().map(Visit::of).toList());
        }

        @Durable(queue = "alerts")
        void alert(@Observes DeadLettered letter, Delivery delivery) {
            saw("alert of " + letter.key() + " in " + delivery.store());
        }

        void onDeadLetter(@Observes DeadLettered letter) {
            saw("dead letter of " + letter.key());
        }

        void onFailure(@Observes DeliveryFailed failure) {
            saw("failure of " + failure.delivery().key() + " in "
                    + failure.delivery().store());
        }

        void onDispatched(@Observes QueueDispatched dispatched) {
            if (dispatched.queue().equals("visits")) {
                saw(dispatched.count() + " visits dispatched");
            }
        }

        @Inline
        void first(@Observes Ping ping) {
            saw("first ping of " + ping.of());
        }

        @Inline
        void second(@Observes Ping ping) {
            saw("second ping of " + ping.of());
        }

        private void saw(String what) {
            script.called(what + " under " + tenants.current());
        }
    }

    @ApplicationScoped
    static class NewTransaction {
        @Transactional(REQUIRES_NEW)
        void run(Work work) throws Exception {
            work.run();
        }
    }

    /** An application that had a schema for each tenant before still has such a propagator. */
    record TenantHeader(TenantDatabases tenants) implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return tenants.current() == null ? Map.of() : Map.of("tenant", tenants.current());
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return tenants.switchTo(headers.get("tenant"));
        }
    }

    @BeforeEach
    void addTenants() {
        tenants.add("acme", "bolt");
    }

    @AfterEach
    void closeTenants() {
        stopNodes();
        tenants.close();
    }

    @Test
    void handlersBatchesAndWhatTheyFireStayWithTheirTenant() {
        start(shop());
        tenants.as("acme", () -> node.fire(new Sale("acme"), new Visit("acme"), new Visit("acme")));
        tenants.as("bolt", () -> node.fire(new Sale("bolt"), new Visit("bolt")));
        node.fire(new Sale("nobody"));

        tenants.as("bolt", this::dispatchEverywhere);

        await().untilAsserted(() -> assertThat(script.calls())
                .containsExactlyInAnyOrder(
                        "sale of acme under acme",
                        "receipt of acme in tenant acme under acme",
                        "visits of [acme, acme] under acme",
                        "2 visits dispatched under acme",
                        "sale of bolt under bolt",
                        "receipt of bolt in tenant bolt under bolt",
                        "visits of [bolt] under bolt",
                        "1 visits dispatched under bolt",
                        "sale of nobody under null",
                        "receipt of nobody in store default under null"));
    }

    @Test
    void eventIdsFailuresDeadLettersAndSelectionsStayWithTheirTenant() {
        start(shop());
        script.failAlways("sale of acme");
        assertThat(fireWithOneId("acme")).isTrue();
        assertThat(fireWithOneId("bolt")).isTrue();
        assertThat(fireWithOneId("acme")).isFalse();

        in("acme").dispatch("sales");
        in("acme").dispatch("alerts");

        assertThat(script.calls())
                .containsExactlyInAnyOrder(
                        "sale of acme under acme",
                        "failure of acme in tenant acme under acme",
                        "dead letter of acme under acme",
                        "alert of acme in tenant acme under acme");
        assertThat(deadLetters()).isEmpty();
        assertThat(waiting()).isEmpty();
        tenants.as("bolt", () -> {
            assertThat(deadLetters()).isEmpty();
            assertThat(waiting()).hasSize(1);
            Outbox.DeadLetters ofAcme = in("acme").deadLetters(Filter.all());
            DeadLetter letter = ofAcme.list().get(0);
            assertThat(outbox.deadLetters(Filter.all().id(letter.event().id())).discard())
                    .isZero();
            assertThat(ofAcme.count()).isOne();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEventThatAnOperatorOfAnotherTenantSetsAsideIsReportedUnderItsOwn(boolean withPropagator) {
        start(withPropagator ? shop().bean(ContextPropagator.class, new TenantHeader(tenants)) : shop());
        tenants.as("acme", () -> node.fire(new Sale("acme")));

        tenants.as("bolt", () -> {
            in("acme").waiting(Filter.all()).setAside();
            assertThat(tenants.current()).isEqualTo("bolt");
        });
        dispatchEverywhere();

        assertThat(script.calls())
                .containsExactly("dead letter of acme under acme", "alert of acme in tenant acme under acme");
    }

    @Test
    void whileATenantCannotBeEnteredNoneOfItsEventsIsSeenUnderAnother() {
        start(shop());
        tenants.as("acme", () -> node.fire(new Sale("acme")));
        tenants.calls.failAlways("enter acme");

        assertThatThrownBy(() -> tenants.as("bolt", in("acme").waiting(Filter.all())::setAside))
                .hasMessageContaining("enter acme");
        assertThat(in("acme").waiting(Filter.all()).count()).isOne();
        in("acme").dispatch("sales");

        assertThat(script.calls()).containsExactly("dead letter of acme under null");
        tenants.calls.mend("enter acme");
        in("acme").deadLetters(Filter.all()).replay();
        dispatchEverywhere();
        assertThat(script.calls()).contains("sale of acme under acme", "alert of acme in tenant acme under acme");
    }

    @Test
    void aPropagatorDoesNotReplaceTheTenantOfTheStore() {
        start(shop().bean(ContextPropagator.class, new TenantHeader(tenants)));

        tenants.as("bolt", () -> node.transaction(in("acme").event(new Visit("acme"))::fire));
        dispatchEverywhere();

        await().untilAsserted(() -> assertThat(script.calls())
                .containsExactly("visits of [acme] under acme", "1 visits dispatched under acme"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"fail-fast", "parallel"})
    void aHandlerMaySwitchOrLeaveItsTenantInANewTransaction(String inlineMode) {
        var separately = start(shop().beans(NewTransaction.class).setting("outbox.inline.mode", inlineMode))
                .bean(NewTransaction.class);
        script.on("sale of acme", () -> {
            separately.run(() -> tenants.as("bolt", () -> node.fire(new Receipt("bolt"), new Ping("bolt"))));
            separately.run(() -> tenants.as(null, () -> node.fire(new Receipt("nobody"))));
            node.fire(new Ping("acme"));
        });
        tenants.as("acme", () -> node.fire(new Sale("acme")));

        dispatchEverywhere();

        assertThat(script.calls())
                .containsExactlyInAnyOrder(
                        "sale of acme under acme",
                        "first ping of bolt under bolt",
                        "second ping of bolt under bolt",
                        "first ping of acme under acme",
                        "second ping of acme under acme",
                        "receipt of acme in tenant acme under acme",
                        "receipt of bolt in tenant bolt under bolt",
                        "receipt of nobody in store default under null");
    }

    @ApplicationScoped
    static class Billing {
        @Inject
        Event<Receipt> receipts;

        @Durable(store = "billing", queue = "invoices")
        void invoice(@Observes Ping ping) {
            receipts.fire(new Receipt(ping.of()));
        }
    }

    @Test
    void aHandlerThatNamesAStoreRunsThereAndLearnsTheTenantFromAPropagator() {
        start(shop().beans(Billing.class).store("billing").bean(ContextPropagator.class, new TenantHeader(tenants)));
        tenants.as("acme", () -> node.fire(new Ping("acme")));
        tenants.as("bolt", () -> node.fire(new Ping("bolt")));

        dispatchEverywhere();

        assertThat(script.calls())
                .filteredOn(call -> call.startsWith("receipt"))
                .containsExactlyInAnyOrder(
                        "receipt of acme in store billing under acme", "receipt of bolt in store billing under bolt");
    }

    @RequestScoped
    static class Login {
        private String tenant;

        String tenant() {
            return tenant;
        }

        void as(String tenant) {
            this.tenant = tenant;
        }
    }

    @ApplicationScoped
    static class TenantsOfRequests implements Tenants {
        @Inject
        TenantDatabases databases;

        @Inject
        Login login;

        @ActivateRequestContext
        void request(String tenant, Work work) throws Exception {
            login.as(tenant);
            work.run();
        }

        @Override
        public Collection<String> all() {
            return databases.all();
        }

        @Override
        public String current() {
            return login.tenant();
        }

        @Override
        public DataSource dataSource(String tenant) {
            return databases.dataSource(tenant);
        }

        @Override
        public ContextPropagator.Restored enter(String tenant) {
            String before = login.tenant();
            login.as(tenant);
            return () -> login.as(before);
        }
    }

    @Test
    void theTenantMayBeRequestScopedAndWithoutARequestNoStoreIsGuessed() throws Exception {
        var requests = start(manual(Shop.class, Login.class, TenantsOfRequests.class)
                        .bean(TenantDatabases.class, tenants)
                        .setting("outbox.inline.mode", "parallel"))
                .bean(TenantsOfRequests.class);

        assertThatThrownBy(() -> node.fire(new Sale("nobody")))
                .hasMessageContainingAll("Tenants.current() failed", "@ActivateRequestContext");
        node.transaction(() -> requests.request("acme", () -> node.fire(new Sale("acme"), new Ping("acme"))));
        requests.request("bolt", () -> in("acme").waiting(Filter.all()).setAside());
        dispatchEverywhere();

        assertThat(script.calls())
                .containsExactlyInAnyOrder(
                        "first ping of acme under acme",
                        "second ping of acme under acme",
                        "dead letter of acme under acme",
                        "alert of acme in tenant acme under acme");
    }

    private Application shop() {
        return manual(Shop.class).bean(Tenants.class, tenants);
    }

    private Outbox in(String tenant) {
        return outbox.in(StoreId.ofTenant(tenant));
    }

    private boolean fireWithOneId(String tenant) {
        return node.inTransaction(in(tenant).event(new Sale(tenant)).id("order 1")::fire);
    }

    /** The second round delivers what the handlers of the first have fired. */
    private void dispatchEverywhere() {
        List<StoreId> stores = outbox.stores();
        for (int round = 0; round < 2; round++) {
            stores.forEach(store -> outbox.in(store).dispatch());
        }
    }
}
