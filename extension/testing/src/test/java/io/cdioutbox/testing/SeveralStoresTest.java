package io.cdioutbox.testing;

import static io.cdioutbox.testing.JpaProvider.HIBERNATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.AggregateRoot;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SeveralStoresTest {

    public record OrderPlaced(String id) {}

    @Entity(name = "Invoice")
    public static class Invoice {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        long id;
    }

    public record Refunded(String id) {}

    @Entity(name = "Refund")
    public static class Refund extends AggregateRoot {
        private static final long serialVersionUID = 1;

        @Id
        String id = "r-1";

        Refund granted() {
            raise(new Refunded(id));
            return this;
        }
    }

    @ApplicationScoped
    static class Invoicing {
        @PersistenceContext(unitName = "accounts")
        EntityManager entities;

        @Durable
        void pay(@Observes Refunded event) {}

        @Durable(store = "billing")
        void invoice(@Observes OrderPlaced event, Delivery delivery) {
            entities.persist(new Invoice());
            if (event.id().equals("late") && delivery.attempt() == 1) {
                throw new IllegalStateException("try later");
            }
            if (event.id().equals("bad")) {
                throw new PermanentFailure("no such customer");
            }
        }
    }

    @Singleton
    static class Resources {
        @Resource(lookup = "java:comp/env/jdbc/billing")
        DataSource billing;

        @Resource(lookup = "jdbc/orders")
        DataSource orders;
    }

    @Nested
    class ANamedStore {
        @RegisterExtension
        final OutboxKit kit = OutboxKit.of(Application.of(Invoicing.class, Resources.class)
                .setting("outbox.store.billing.datasource", "jdbc/billing")
                .setting("outbox.store.billing.table-prefix", "billing_")
                .entities("billing", HIBERNATE, Invoice.class, Refund.class)
                .unitName("accounts", "billing"));

        @Inject
        @Store("billing")
        EntityManager entities;

        @Inject
        @Store("billing")
        DataSource billing;

        @Inject
        DataSource orders;

        @Inject
        Resources resources;

        @Inject
        @Store("billing")
        Outbox outbox;

        @Test
        void isInjectedByTheNameOfItsDataSource() {
            assertThat(resources.billing).isSameAs(billing).isNotSameAs(orders);
            assertThat(resources.orders).isSameAs(orders);
        }

        @Test
        void getsTheEventsOfItsAggregates() {
            kit.transaction(() -> entities.persist(new Refund().granted()));

            assertThat(outbox.waiting(Filter.all()).count()).isOne();
        }

        @Test
        void losesAnAcknowledgementAndStillWritesOnce() {
            kit.fire(new OrderPlaced("o-1"));

            assertThat(kit.deliverTwice()).isOne();

            assertThat(entities.createQuery("select i from Invoice i").getResultList())
                    .hasSize(1);
            kit.assertAllDelivered();
        }

        @Test
        void showsItsRetriesAndDeadLetters() {
            kit.fire(new OrderPlaced("bad"), new OrderPlaced("late"));

            assertThat(kit.attemptDelivery()).hasSize(2);

            assertThatThrownBy(() -> kit.transaction(kit::assertAllDelivered))
                    .hasMessageContainingAll("[store billing] {\"id\":\"late\"}", "[store billing] {\"id\":\"bad\"}");
            kit.advanceToNextDue();
            assertThat(kit.deliver()).isOne();
            assertThat(kit.assertDeadLetter().event().payload()).contains("bad");
        }
    }

    @ApplicationScoped
    static class Mailer {
        private final List<String> sent = new CopyOnWriteArrayList<>();

        @Inject
        Tenants tenants;

        @Durable
        void confirm(@Observes OrderPlaced event) {
            sent.add(event.id() + " for " + tenants.current());
        }

        List<String> sent() {
            return sent;
        }
    }

    @Nested
    class TheKitsTenants {
        @RegisterExtension
        final OutboxKit kit = OutboxKit.of(Application.of(Mailer.class).tenants("acme"));

        @Inject
        Mailer mailer;

        @Test
        void comeAndGoAndKeepTheirEvents() {
            kit.tenants().add("globex");
            kit.asTenant("acme", () -> kit.fire(new OrderPlaced("a")));
            kit.asTenant("globex", () -> kit.fire(new OrderPlaced("g")));
            kit.fire(new OrderPlaced("d"));
            assertThat(kit.waiting()).hasSize(3);

            kit.tenants().remove("acme");
            kit.deliver();
            assertThat(mailer.sent()).containsExactly("d for null", "g for globex");
            kit.tenants().add("unused");
            kit.tenants().remove("unused");
            assertThatThrownBy(kit::assertAllDelivered).hasMessageContaining("no longer listed have some: [acme]");

            kit.tenants().add("acme");
            kit.deliverTwice();
            assertThat(mailer.sent()).containsExactly("d for null", "g for globex", "a for acme", "a for acme");
            kit.tenants().remove("acme");
            kit.assertAllDelivered();
        }
    }

    @RequestScoped
    static class Caller {
        private final AtomicReference<String> tenant = new AtomicReference<>();

        AtomicReference<String> tenant() {
            return tenant;
        }
    }

    @ApplicationScoped
    static class Customers implements Tenants {
        @Inject
        TestTenants databases;

        @Inject
        Caller caller;

        @Override
        public Collection<String> all() {
            return databases.all();
        }

        @Override
        public String current() {
            return caller.tenant().get();
        }

        @Override
        public DataSource dataSource(String tenant) {
            return databases.dataSource(tenant);
        }

        @Override
        public ContextPropagator.Restored enter(String tenant) {
            String outer = caller.tenant().getAndSet(tenant);
            return () -> caller.tenant().set(outer);
        }
    }

    @Test
    void aNodeRunsWorkAsATenantOfTheApplicationsOwnBean() {
        var application = Application.of(Mailer.class, Customers.class, Caller.class)
                .setting("outbox.worker.enabled", "false")
                .tenant("acme", "jdbc:h2:mem:acme", "sa", "");
        try (var node = OutboxNode.start(application)) {
            node.asTenant("acme", () -> node.fire(new OrderPlaced("a")));

            var acme = node.outbox().in(StoreId.ofTenant("acme"));
            assertThat(acme.waiting(Filter.all()).count()).isOne();
            acme.dispatch();
            assertThat(node.bean(Mailer.class).sent()).containsExactly("a for acme");
        }
    }
}
