package io.cdioutbox.benchmarks.outbox;

import static java.util.Objects.requireNonNullElse;

import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Order;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The bean that fires. */
@ApplicationScoped
public class Checkout {
    @Inject
    DataSource dataSource;

    @Inject
    Event<Order> orders;

    @Inject
    Event<Handlers.Payment> payments;

    @Inject
    Event<Handlers.Invoice> invoices;

    @Inject
    Outbox outbox;

    private final Map<Integer, Event<Order>> routes = new ConcurrentHashMap<>();
    private @Nullable DataSource otherDataSource;

    /** A way to fire an order. */
    public interface Firing {
        Firing PLAIN = (checkout, order) -> checkout.orders.fire(order);
        Firing WITH_ID = (checkout, order) -> checkout.payments.fire(new Handlers.Payment(order.id(), order));
        Firing INVOICE = (checkout, order) -> checkout.invoices.fire(new Handlers.Invoice(order, "EUR"));

        /** Sets every option but the id, which has a workload of its own. */
        Firing WITH_OPTIONS = (checkout, order) -> checkout.outbox
                .event(order)
                .key(order.customer())
                .occurredAt(Instant.EPOCH)
                .onlyFor(Handlers.CallingByKey.NAME)
                .fire();

        /** Delays each event by a moment, so that it is stored as delayed and yet delivered in the trial. */
        Firing DELAYED = (checkout, order) -> checkout.outbox
                .event(order)
                .notBefore(Instant.now().plusMillis(200))
                .fire();

        static Firing into(String store) {
            return (checkout, order) -> checkout.routes
                    .computeIfAbsent(0, unused -> checkout.orders.select(Store.Literal.of(store)))
                    .fire(order);
        }

        /** Sends each event to one of the handlers that {@link ManyHandlers#routed} makes. */
        static Firing routed(int handlers) {
            return (checkout, order) -> checkout.routes
                    .computeIfAbsent(
                            order.number() % handlers, route -> checkout.orders.select(ManyHandlers.route(route)))
                    .fire(order);
        }

        void fire(Checkout checkout, Order order);
    }

    public void writeTo(DataSource other) {
        otherDataSource = other;
    }

    @Transactional(rollbackOn = Exception.class)
    public void place(Contender.Business business, List<Order> events, Firing firing) throws Exception {
        try (Connection connection =
                requireNonNullElse(otherDataSource, dataSource).getConnection()) {
            business.run(connection);
        }
        for (Order order : events) {
            firing.fire(this, order);
        }
    }
}
