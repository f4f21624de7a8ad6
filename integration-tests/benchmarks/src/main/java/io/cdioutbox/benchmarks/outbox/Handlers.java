package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.Batch;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.EventType;
import io.cdioutbox.Ordering;
import io.cdioutbox.Upcaster;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.json.JsonObject;
import jakarta.json.spi.JsonProvider;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;

/** The beans that observe, one for each way of declaring a handler, and what they have in common. */
public abstract class Handlers {
    /** The customer whose orders always fail. */
    static final int FAILING = -1;

    @Inject
    Trial trial;

    @Inject
    DataSource dataSource;

    protected void write(Order order) {
        if (order.customer() == FAILING) {
            throw new IllegalArgumentException("This customer's orders are meant to fail");
        }
        trial.handle(List.of(order), dataSource);
    }

    @ApplicationScoped
    public static class Calling extends Handlers {
        @Durable(transactional = false)
        void on(@Observes Order order) {
            trial.handle(order);
        }
    }

    @ApplicationScoped
    public static class CallingByKey extends Handlers {
        static final String NAME = "calling-by-key";

        @Durable(name = NAME, transactional = false, ordering = Ordering.PER_KEY, key = "customer")
        void on(@Observes Order order) {
            trial.handle(order);
        }
    }

    @ApplicationScoped
    public static class CallingAtRate extends Handlers {
        @Durable(transactional = false, rate = "1000/s")
        void on(@Observes Order order) {
            trial.handle(order);
        }
    }

    @ApplicationScoped
    public static class Writing extends Handlers {
        @Durable
        void on(@Observes Order order) {
            write(order);
        }
    }

    @ApplicationScoped
    public static class WritingByKey extends Handlers {
        @Durable(ordering = Ordering.PER_KEY, key = "customer")
        void on(@Observes Order order) {
            write(order);
        }
    }

    @ApplicationScoped
    public static class Batching extends Handlers {
        @Durable
        void on(@Observes Batch<Order> batch) {
            trial.handle(batch.events(), dataSource);
        }
    }

    @ApplicationScoped
    public static class BatchingInOrder extends Handlers {
        @Durable(queue = "fifo")
        void on(@Observes Batch<Order> batch) {
            trial.handle(batch.events(), dataSource);
        }
    }

    @ApplicationScoped
    public static class Slow extends Handlers {
        @Durable(transactional = false, concurrency = 200)
        void on(@Observes Order order) throws InterruptedException {
            Thread.sleep(20);
            trial.handle(order);
        }
    }

    public record Payment(@EventId UUID id, Order order) {}

    @ApplicationScoped
    public static class Paying extends Handlers {
        @Durable(transactional = false)
        void on(@Observes Payment payment) {
            trial.handle(payment.order());
        }
    }

    @EventType(name = "invoice", version = 2)
    public record Invoice(Order order, String currency) {}

    @ApplicationScoped
    public static class Invoicing extends Handlers implements Upcaster {
        private static final JsonProvider JSON = JsonProvider.provider();
        private static final String UPCAST = "USD";

        @Durable(transactional = false)
        void on(@Observes Invoice invoice) {
            if (invoice.currency().equals(UPCAST)) {
                trial.handle(invoice.order());
            }
        }

        @Override
        public Class<?> type() {
            return Invoice.class;
        }

        @Override
        public int fromVersion() {
            return 1;
        }

        @Override
        public JsonObject upcast(JsonObject payload) {
            return JSON.createObjectBuilder(payload).add("currency", UPCAST).build();
        }
    }

    @ApplicationScoped
    public static class Tenants implements ContextPropagator {
        private static final ThreadLocal<String> CURRENT = ThreadLocal.withInitial(() -> "acme");

        @Override
        public Map<String, String> capture() {
            return Map.of("tenant", CURRENT.get());
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            CURRENT.set(headers.get("tenant"));
            return CURRENT::remove;
        }
    }
}
