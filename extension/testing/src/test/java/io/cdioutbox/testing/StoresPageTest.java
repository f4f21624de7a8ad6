package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the examples of the manual's page on stores, and those on stores in its page on testing. */
class StoresPageTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    public record OrderPlaced(String orderId) {}

    public record InvoiceSent(String orderId) {}

    @Entity(name = "Invoice")
    public static class Invoice {
        @Id
        String orderId;

        boolean sent;

        protected Invoice() {}

        Invoice(String orderId) {
            this.orderId = orderId;
        }

        void markSent() {
            sent = true;
        }
    }

    @ApplicationScoped
    static class Invoicing {
        @PersistenceContext(unitName = "billing")
        EntityManager billing;

        @Inject
        @Store("billing")
        Event<InvoiceSent> sent;

        @Transactional
        public void send(String orderId) {
            billing.find(Invoice.class, orderId).markSent();
            sent.fire(new InvoiceSent(orderId));
        }

        @Durable(store = "billing")
        void invoice(@Observes OrderPlaced event) {
            billing.persist(new Invoice(event.orderId()));
        }

        @Durable
        void print(@Observes InvoiceSent event) {}
    }

    private static Map<StoreId, Long> backlogOf(Outbox outbox) {
        var backlog = new HashMap<StoreId, Long>();
        for (StoreId store : outbox.stores()) {
            backlog.put(store, outbox.in(store).waiting(Filter.all()).count());
        }
        return backlog;
    }

    @Nested
    class NamedStores {
        @RegisterExtension
        OutboxKit kit = OutboxKit.of(Application.of(Invoicing.class)
                .store("billing")
                .entities("billing", JpaProvider.HIBERNATE, Invoice.class));

        @Inject
        Invoicing invoicing;

        @Inject
        Outbox outbox;

        @Test
        void anOrderCrossesToBillingAndItsInvoiceFiresThere() {
            kit.fire(new OrderPlaced("o-1"));
            assertThat(backlogOf(outbox)).isEqualTo(Map.of(StoreId.DEFAULT, 1L, StoreId.named("billing"), 0L));
            kit.deliver();

            invoicing.send("o-1");

            assertThat(backlogOf(outbox)).isEqualTo(Map.of(StoreId.DEFAULT, 0L, StoreId.named("billing"), 1L));
        }
    }

    /** The application's own list of its customers. */
    @Singleton
    static class Directory {
        @Inject
        TestTenants tenants;

        List<String> names() {
            return tenants.all();
        }

        DataSource dataSourceOf(String name) {
            return tenants.dataSource(name);
        }
    }

    @ApplicationScoped
    static class Customers implements Tenants {
        @Inject
        Directory directory;

        @Override
        public Collection<String> all() {
            return directory.names();
        }

        @Override
        public String current() {
            return TENANT.get();
        }

        @Override
        public DataSource dataSource(String tenant) {
            return directory.dataSourceOf(tenant);
        }

        @Override
        public ContextPropagator.Restored enter(String tenant) {
            String before = TENANT.get();
            TENANT.set(tenant);
            return () -> TENANT.set(before);
        }
    }

    @ApplicationScoped
    static class Mailer {
        private final List<String> sent = new CopyOnWriteArrayList<>();

        @Durable
        void confirm(@Observes OrderPlaced event, Delivery delivery) {
            sent.add(event.orderId() + " as " + TENANT.get() + " in " + delivery.store());
        }

        List<String> sent() {
            return sent;
        }
    }

    @Nested
    class DatabaseForEachTenant {
        @RegisterExtension
        OutboxKit kit = OutboxKit.of(
                Application.of(Mailer.class, Customers.class, Directory.class).tenants("acme"));

        @Inject
        Mailer mailer;

        @Test
        void aHandlerRunsAsTheTenantThatFired() {
            kit.tenants().add("globex");
            kit.asTenant("globex", () -> kit.fire(new OrderPlaced("o-1")));
            kit.deliver();

            assertThat(mailer.sent()).containsExactly("o-1 as globex in tenant globex");
        }
    }
}
