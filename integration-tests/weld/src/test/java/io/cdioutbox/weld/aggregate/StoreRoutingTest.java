package io.cdioutbox.weld.aggregate;

import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Inline;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxNode;
import io.cdioutbox.testing.OutboxNode.Work;
import io.cdioutbox.testing.TestTenants;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Where an event and what its observers fire are stored, and as which tenant. With XA, a wrong store fails nothing. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoreRoutingTest {
    private static final StoreId ACME = StoreId.ofTenant("acme");
    private static final StoreId GLOBEX = StoreId.ofTenant("globex");
    private static final StoreId BILLING = StoreId.named("billing");

    private OutboxNode node;
    private EntityManager em;
    private EntityManager billing;
    private Observers observers;
    private Customers customers;

    record Reply(String what) {}

    @Singleton
    static class Customers implements Tenants {
        @Inject
        TestTenants tenants;

        volatile boolean cannotTell;
        volatile boolean cannotEnter;

        @Override
        public Collection<String> all() {
            return tenants.all();
        }

        @Override
        public String current() {
            if (cannotTell) {
                throw new IllegalStateException("Nobody is logged in");
            }
            return tenants.current();
        }

        @Override
        public DataSource dataSource(String tenant) {
            return tenants.dataSource(tenant);
        }

        @Override
        public ContextPropagator.Restored enter(String tenant) {
            if (cannotEnter) {
                throw new IllegalStateException("The tenant is locked");
            }
            return tenants.enter(tenant);
        }
    }

    @Singleton
    static class TenantHeader implements ContextPropagator {
        @Inject
        TestTenants tenants;

        @Override
        public Map<String, String> capture() {
            return Map.of("tenant", String.valueOf(tenants.current()));
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }

    @ApplicationScoped
    static class NewTransaction {
        @Transactional(REQUIRES_NEW)
        void run(Work work) throws Exception {
            work.run();
        }
    }

    @Singleton
    static class Observers {
        final List<String> seen = new ArrayList<>();
        Work reaction = () -> {};

        @Inject
        TestTenants tenants;

        @Inject
        Event<Object> events;

        void plain(@Observes Happened event) throws Exception {
            seen.add("plain as " + tenants.current());
            reaction.run();
        }

        @Inline
        void inline(@Observes Happened event) {
            seen.add("inline as " + tenants.current());
        }

        @Durable(queue = "all")
        void first(@Observes Happened event) {}

        @Durable(queue = "all")
        void second(@Observes Happened event) {}

        @Durable(queue = "all")
        void reply(@Observes Reply event) {}
    }

    @BeforeAll
    void start() {
        node = OutboxNode.start(
                Application.of(Observers.class, Customers.class, TenantHeader.class, NewTransaction.class)
                        .setting("outbox.worker.enabled", "false")
                        .xa(JdbcDataSource.class)
                        .store("billing")
                        .tenants("acme", "globex")
                        .entities(JpaProvider.HIBERNATE, Parcel.class)
                        .entities("billing", JpaProvider.HIBERNATE, Parcel.class));
        em = node.bean(EntityManager.class);
        billing = node.bean(EntityManager.class, Store.Literal.of("billing"));
        observers = node.bean(Observers.class);
        customers = node.bean(Customers.class);
    }

    @AfterAll
    void stop() {
        node.close();
    }

    @BeforeEach
    void forget() {
        customers.cannotTell = false;
        customers.cannotEnter = false;
        List.of(StoreId.DEFAULT, BILLING, ACME, GLOBEX)
                .forEach(store -> in(store).dispatch());
        observers.seen.clear();
        observers.reaction = () -> {};
    }

    @Test
    void anAggregatesEventIsFiredAsTheTenantThatLoadedIt() {
        long id = savedParcel();
        observers.reaction = this::reply;

        commitAsGlobex(
                () -> node.asTenant("acme", () -> em.find(Parcel.class, id).tell("x")));

        assertThat(observers.seen).containsExactly("plain as acme", "inline as acme");
        assertThat(waiting(ACME)).containsExactly("x of acme", "x of acme", "y of acme");
        assertThat(waiting(GLOBEX)).isEmpty();
    }

    @Test
    void anAggregateOfANamedStoreKeepsItsTenantToo() {
        observers.reaction = this::reply;

        commitAsGlobex(() -> node.asTenant("acme", () -> billing.persist(new Parcel("x"))));

        assertThat(observers.seen).containsExactly("plain as acme", "inline as acme");
        assertThat(waiting(BILLING)).containsExactly("x of acme", "x of acme", "y of acme");
    }

    @Test
    void anObserverOfAnAggregateMaySwitchTenants() {
        observers.reaction = () -> node.asTenant("globex", this::reply);

        node.asTenant("acme", () -> node.transaction(() -> em.persist(new Parcel("x"))));

        assertThat(waiting(GLOBEX)).containsExactly("y of globex");
    }

    @Test
    void anAggregatesStoreDoesNotReachIntoANewTransaction() {
        observers.reaction = () -> node.bean(NewTransaction.class).run(this::reply);

        node.transaction(() -> billing.persist(new Parcel("x")));

        assertThat(waiting(BILLING)).containsExactly("x of null", "x of null");
        assertThat(waiting(StoreId.DEFAULT)).containsExactly("y of null");
    }

    @Test
    void theOutboxOfANamedStoreDoesNotRedirectWhatObserversFire() {
        observers.reaction = this::reply;

        node.asTenant("acme", () -> node.transaction(in(BILLING).event(new Happened("x"))::fire));

        assertThat(waiting(BILLING)).containsExactly("x of acme", "x of acme");
        assertThat(waiting(ACME)).containsExactly("y of acme");
    }

    @Test
    void anObserverThatFiresTheSameObjectAgainDoesNotInheritItsStore() {
        var event = new Happened("x");
        observers.reaction = () -> {
            observers.reaction = () -> {};
            observers.events.fire(event);
        };

        node.transaction(in(BILLING).event(event)::fire);

        assertThat(waiting(BILLING)).hasSize(2);
        assertThat(waiting(StoreId.DEFAULT)).hasSize(2);
    }

    @Test
    void theOutboxOfAnotherTenantFiresAsThatTenant() {
        observers.reaction = this::reply;

        commitAsGlobex(() -> {
            in(ACME).event(new Happened("x")).fire();
            reply();
        });

        assertThat(observers.seen).containsExactly("plain as acme", "inline as acme");
        assertThat(waiting(ACME)).containsExactly("x of acme", "x of acme", "y of acme");
        assertThat(waiting(GLOBEX)).containsExactly("y of globex");
    }

    @Test
    void aTransactionCannotCommitWithoutTheEventOfATenantThatCannotBeEntered() {
        customers.cannotEnter = true;

        assertThatThrownBy(() -> commitAsGlobex(() -> {
            reply();
            assertThatThrownBy(in(ACME).event(new Happened("x"))::fire).hasMessageContaining("locked");
        }));

        assertThat(observers.seen).isEmpty();
        assertThat(waiting(GLOBEX)).isEmpty();
    }

    @Test
    void aClearedAggregateIsFreedBeforeTheCommit() {
        long id = savedParcel();
        node.asTenant(
                "acme",
                () -> node.transaction(() -> {
                    var loaded = new WeakReference<>(em.find(Parcel.class, id));
                    em.clear();
                    await().pollInSameThread().until(() -> {
                        System.gc();
                        return loaded.get() == null;
                    });
                }));
    }

    @Test
    void anUnknownTenantFailsOnlyATransactionThatRaisesAnEvent() {
        long id = savedParcel();
        customers.cannotTell = true;

        assertThat(node.inTransaction(() -> em.find(Parcel.class, id))).isNotNull();
        assertThatThrownBy(() -> commitAsGlobex(() -> {
                    em.find(Parcel.class, id).tell("x");
                    customers.cannotTell = false;
                }))
                .hasStackTraceContaining("Tenants.current() failed");

        assertThat(observers.seen).isEmpty();
    }

    private long savedParcel() {
        var parcel = new Parcel("made");
        node.transaction(() -> em.persist(parcel));
        forget();
        return parcel.id;
    }

    private void commitAsGlobex(Work work) {
        node.asTenant("globex", () -> node.transaction(work));
    }

    private void reply() {
        observers.events.fire(new Reply("y"));
    }

    private Outbox in(StoreId store) {
        return node.outbox().in(store);
    }

    private List<String> waiting(StoreId store) {
        return in(store).waiting(Filter.all()).stream()
                .map(waiting -> waiting.event().payload().split("\"", -1)[3] + " of "
                        + waiting.event().headers().get("tenant"))
                .toList();
    }
}
