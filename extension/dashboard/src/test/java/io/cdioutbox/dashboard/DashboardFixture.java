package io.cdioutbox.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** An operator's view of a real outbox whose worker is off. BulkJobs wait until a test runs them. */
final class DashboardFixture implements AutoCloseable {
    static final String USER = "operator";
    static final Options DEFAULTS = new Options(false, false, "outbox-admin");
    static final Jsonb JSONB = JsonbBuilder.create();

    final List<OperatorAction> audited = new CopyOnWriteArrayList<>();
    final Queue<Runnable> background = new ArrayDeque<>();
    final OutboxNode node;
    final Outbox outbox;
    Api api;

    DashboardFixture() {
        this(UnaryOperator.identity());
    }

    DashboardFixture(UnaryOperator<Application> additions) {
        node = OutboxNode.start(additions.apply(Application.of(Handlers.class, Audit.class, Audit.Transactions.class)
                .setting("outbox.history.enabled", "true")
                .setting("outbox.worker.enabled", "false")
                .setting("outbox.retry.initial-delay", "10m")));
        outbox = node.outbox();
    }

    /** Forgets every event, and starts the API anew. */
    void reset(Options options) {
        outbox.waiting(Filter.all()).setAside();
        outbox.deadLetters(Filter.all()).discard();
        outbox.resume("orders");
        audited.clear();
        background.clear();
        node.bean(Handlers.class).auditTo(audited);
        api = new Api(outbox, options, node.bean(Audit.class), JSONB, background::add, Clock.systemUTC());
    }

    /** Leaves a failed head and two events behind it in the queue "payments". */
    String blockLane(String key) {
        node.fire(new Charge(key, "secret"), new Charge(key, "second"), new Charge(key, "third"));
        outbox.dispatch("payments");
        return (String) items("blocked-lanes?key=" + URLEncoder.encode(key, UTF_8))
                .get(0)
                .get("id");
    }

    /** Leaves dead letters in the queue "mail". */
    void kill(int count) {
        node.fire(IntStream.range(0, count).mapToObj(Mail::new).toArray());
        outbox.dispatch("mail");
    }

    void order(Problem problem, String customer, int times) {
        node.fire(Collections.nCopies(times, problem).stream()
                .map(each -> new Order(each, customer))
                .toArray());
        outbox.dispatch("orders");
    }

    JsonResponse get(String address) {
        return call("GET", address);
    }

    JsonResponse post(String address) {
        return call("POST", address);
    }

    @SuppressWarnings("unchecked")
    List<Map<String, Object>> items(String address) {
        return (List<Map<String, Object>>) get(address).body().get("items");
    }

    Map<String, Object> body(String address) {
        return Map.copyOf(get(address).body());
    }

    private JsonResponse call(String method, String address) {
        String[] parts = address.split("\\?", 2);
        return api.handle(method, parts[0], parts.length == 1 ? null : parts[1], USER);
    }

    @Override
    public void close() {
        node.close();
    }

    public record Charge(@OrderingKey String account, String card) {}

    public record Order(Problem problem, String customer) {}

    public enum Problem {
        STOCK,
        ADDRESS,
        LIMIT
    }

    public record Ping(int number) {}

    public record Mail(int number) {}

    @ApplicationScoped
    static class Handlers {
        private volatile Collection<OperatorAction> audited;

        void auditTo(Collection<OperatorAction> trail) {
            audited = trail;
        }

        @Durable(queue = "payments", ordering = Ordering.PER_KEY)
        void charge(@Observes Charge charge) {
            throw new IllegalStateException("Gateway down");
        }

        @Durable(queue = "mail", ordering = Ordering.NONE)
        void send(@Observes Mail mail) {
            throw new PermanentFailure("No such mailbox");
        }

        @Durable(queue = "orders", ordering = Ordering.NONE)
        void ship(@Observes Order order) {
            throw switch (order.problem()) {
                case STOCK -> new PermanentFailure("Sold out");
                case ADDRESS -> new PermanentFailure("Nobody knows " + order.customer() + " there");
                case LIMIT -> new RetryLater(Duration.ofDays(1));
            };
        }

        @Durable(queue = "pings")
        void pong(@Observes Ping ping) {}

        void audit(@Observes OperatorAction action) {
            audited.add(action);
        }
    }
}
