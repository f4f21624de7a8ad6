package io.cdioutbox.compatibility;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.EventType;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.dashboard.OperatorAction;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The application that a release ran when it was frozen, and that each later build takes over. */
final class Shop {
    static final Instant FROZEN_AT = Instant.parse("2027-01-01T12:00:00Z");
    static final Instant OCCURRED_AT = Instant.parse("2026-12-24T18:00:00.123456789Z");
    static final Duration BEYOND_RETENTION = Duration.ofDays(31);
    static final Map<String, String> HEADERS = Map.of("tenant", "Müller & Söhne = 100%");
    static final String KEY = "Łódź/1 ";
    static final OperatorAction ACTION =
            new OperatorAction("ada", OperatorAction.Kind.PAUSE, Map.of("queue", "paused"), 1, FROZEN_AT);

    record Call(Object event, Delivery delivery) {}

    record Step(@OrderingKey String key, int number) {}

    record Paid(@EventId String id) {}

    @EventType(name = "signed-up")
    record SignedUp(String user, @JsonIgnore @JsonbTransient String password) {}

    @EventType(name = "invited")
    record Invited(String user, @JsonIgnore @JsonbProperty String password) {}

    /** What the handlers of a queue throw. */
    final Map<String, RuntimeException> failures = new ConcurrentHashMap<>();

    volatile Instant now = FROZEN_AT;

    private final List<Call> calls = new CopyOnWriteArrayList<>();

    Application on(TestDatabase database, Path archive, Class<?> accountHandlers) {
        return Application.of(Handlers.class, Tenant.class, accountHandlers)
                .bean(Shop.class, this)
                .bean(OutboxClock.class, () -> now)
                .database(database.url(), database.user(), database.password())
                .setting("outbox.poll-interval", "100ms")
                .setting("outbox.retry.initial-delay", "1h")
                .setting("outbox.retry.max-delay", "1h")
                .setting("outbox.history.enabled", "true")
                .setting("outbox.history.interval", "100ms")
                .setting(
                        "outbox.history.sink.rotating-files",
                        archive.toAbsolutePath().toString());
    }

    void handle(Object event, Delivery delivery) {
        var failure = failures.get(delivery.queue());
        if (failure != null) {
            throw failure;
        }
        calls.add(new Call(event, delivery));
    }

    List<Call> calls() {
        return List.copyOf(calls);
    }

    List<Call> calls(String queue) {
        return calls.stream()
                .filter(call -> call.delivery().queue().equals(queue))
                .toList();
    }

    List<Object> events(String queue) {
        return calls(queue).stream().map(Call::event).toList();
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(50));
    }

    /** Each queue is named after the state in which its events are frozen. */
    @ApplicationScoped
    static class Handlers {
        @Inject
        Shop shop;

        @Durable(name = "ready", queue = "ready")
        void ready(@Observes Sample event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(name = "delayed", queue = "delayed")
        void delayed(@Observes Sample event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(name = "retrying", queue = "retrying", ordering = Ordering.NONE)
        void retrying(@Observes Sample event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(name = "dead", queue = "dead")
        void dead(@Observes Sample event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(name = "delivered", queue = "delivered")
        void delivered(@Observes Sample event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(name = "crashed", queue = "crashed")
        void crashed(@Observes Sample event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(queue = "blocked", ordering = Ordering.PER_KEY)
        void blocked(@Observes Step event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(queue = "paused")
        void paid(@Observes Paid event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(queue = "own-events")
        void deadLettered(@Observes DeadLettered event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(queue = "own-events")
        void operatorAction(@Observes OperatorAction event, Delivery delivery) {
            shop.handle(event, delivery);
        }
    }

    /** Its events have a member that Jackson ignores: one event with each remedy. */
    @ApplicationScoped
    static class Accounts {
        @Inject
        Shop shop;

        @Durable(name = "signed-up", queue = "accounts")
        void signedUp(@Observes SignedUp event, Delivery delivery) {
            shop.handle(event, delivery);
        }

        @Durable(name = "invited", queue = "accounts")
        void invited(@Observes Invited event, Delivery delivery) {
            shop.handle(event, delivery);
        }
    }

    @ApplicationScoped
    static class Tenant implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return HEADERS;
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }
}
