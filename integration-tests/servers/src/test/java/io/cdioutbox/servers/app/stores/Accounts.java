package io.cdioutbox.servers.app.stores;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.inject.Inject;
import jakarta.inject.Qualifier;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Works with the default store, the store {@code billing} and the tenants, and records what its observers get. */
@ApplicationScoped
public class Accounts {
    @Qualifier
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Urgent {}

    public record Sent(@OrderingKey String topic, String text) {}

    public record Ordered(@OrderingKey String topic, String text) {}

    /** Its handler writes to billing, and does not say so. */
    public record Misplaced(String topic, boolean flushes, boolean firesFirst) {}

    /** Its handler writes to the current tenant's database. */
    public record Visited(@OrderingKey String topic, String text) {}

    /** The ways to inject an event, with and without a store. */
    public record Events(
            Event<Sent> plain,
            Event<Sent> billing,
            Event<Sent> any,
            Event<Sent> anyBilling,
            Event<Sent> urgent,
            Event<Sent> urgentBilling) {}

    private final Map<String, List<String>> calls = new ConcurrentHashMap<>();

    @PersistenceContext(unitName = "notes")
    EntityManager orders;

    @PersistenceContext(unitName = "billing")
    EntityManager billing;

    @Inject
    @Store("billing")
    Outbox billingOutbox;

    @Inject
    Customers customers;

    private Events events;

    @Inject
    void inject(
            Event<Sent> plain,
            @Store("billing") Event<Sent> inBilling,
            @Any Event<Sent> any,
            @Any @Store("billing") Event<Sent> anyBilling,
            @Urgent Event<Sent> urgent,
            @Urgent @Store("billing") Event<Sent> urgentBilling) {
        events = new Events(plain, inBilling, any, anyBilling, urgent, urgentBilling);
    }

    public Events events() {
        return events;
    }

    public EntityManager orders() {
        return orders;
    }

    public EntityManager billing() {
        return billing;
    }

    public Outbox billingOutbox() {
        return billingOutbox;
    }

    @Transactional
    public void inTransaction(Runnable work) {
        work.run();
    }

    /** What the observers have recorded under a topic. */
    public List<String> calls(String topic) {
        return calls.computeIfAbsent(topic, unused -> new CopyOnWriteArrayList<>());
    }

    @Durable
    void sent(@Observes Sent event, Delivery delivery) {
        calls(event.topic()).add(event.text() + " in " + delivery.store().name());
    }

    void observe(@Observes Sent event) {
        calls(event.topic() + "/plain").add("all");
    }

    void observeDefault(@Observes @Default Sent event) {
        calls(event.topic() + "/plain").add("default");
    }

    void observeUrgent(@Observes @Urgent Sent event) {
        calls(event.topic() + "/plain").add("urgent");
    }

    @Durable(store = "billing")
    void invoice(@Observes Ordered event, Delivery delivery) {
        billing.persist(new Invoice(event.topic(), event.text()));
        billing.flush();
        events.plain().fire(new Sent(event.topic(), event.text()));
        if (event.text().equals("fails once") && delivery.attempt() == 1) {
            throw new IllegalStateException("The first attempt fails");
        }
    }

    @Durable(queue = "misplaced")
    void misplace(@Observes Misplaced event) {
        calls(event.topic()).add("called");
        if (event.firesFirst()) {
            events.plain().fire(new Sent(event.topic(), "misplaced"));
        }
        billing.persist(new Invoice(event.topic(), "misplaced"));
        if (event.flushes()) {
            billing.flush();
        }
    }

    @Durable
    void visit(@Observes Visited event, Delivery delivery) throws SQLException {
        try (var connection = customers.dataSource(customers.current()).getConnection();
                var insert = connection.prepareStatement("INSERT INTO invoice (id, topic, body) VALUES (?, ?, ?)")) {
            insert.setString(1, delivery.id() + delivery.attempt());
            insert.setString(2, event.topic());
            insert.setString(3, event.text());
            insert.executeUpdate();
        }
        events.plain().fire(new Sent(event.topic(), event.text()));
        if (delivery.attempt() == 1) {
            throw new IllegalStateException("The first attempt fails");
        }
    }
}
