package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.internal.relay.delivery.DeliveryExecutor;
import io.cdioutbox.internal.relay.delivery.Forwarder;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Events that are fired on PostgreSQL, for a handler that writes to H2. */
class CrossingTest extends OnPostgres {
    private static final StoreId BILLING = StoreId.named("billing");
    private static final Databases H2 = Databases.h2();

    private final TestDatabase billing = H2.create();
    private final Tap tap = new Tap();

    record OrderPlaced(@OrderingKey String customer, String order) {}

    @ApplicationScoped
    static class Invoices {
        @Inject
        @Store("billing")
        DataSource database;

        @Durable(name = "invoicing", store = "billing", queue = "invoices", ordering = Ordering.PER_KEY)
        void write(@Observes OrderPlaced event, Delivery delivery, Script script) throws SQLException {
            script.called(event.order());
            script.see(delivery);
            try (var connection = database.getConnection();
                    var insert = connection.prepareStatement("INSERT INTO invoice (name) VALUES (?)")) {
                insert.setString(1, event.order());
                insert.execute();
            }
            script.act(event.order());
        }
    }

    @AfterAll
    static void deleteDatabases() {
        H2.close();
    }

    @Test
    void anEventCrossesOnlyWhenItIsDue() {
        var clock = new AtomicReference<>(Instant.now());
        startBilling(manual(Invoices.class).bean(OutboxClock.class, clock::get));
        node.transaction(() -> outbox.event(new OrderPlaced("ada", "later"))
                .notBefore(clock.get().plus(Duration.ofHours(1)))
                .fire());
        node.fire(new OrderPlaced("ada", "now"));

        outbox.dispatch();
        assertThat(invoices()).containsExactly("now");
        assertThat(waiting()).extracting(WaitingEvent::state).containsExactly(WaitingEvent.State.DELAYED);
        assertThat(inBilling().waiting(Filter.all()).count()).isZero();

        clock.set(clock.get().plus(Duration.ofMinutes(61)));
        outbox.dispatch();
        assertThat(invoices()).containsExactly("now", "later");
    }

    @Test
    void eventsWaitWithNoAttemptUsedWhileTheTargetIsDownAndThenGoOn() {
        startBilling(working(Invoices.class).setting("outbox.lease-duration", "2s"));
        tap.refuse();
        try (var log = new CapturedLog()) {
            node.fire(new OrderPlaced("ada", "first"), new OrderPlaced("ada", "second"));

            await().untilAsserted(() -> assertThat(
                            outbox.health().finding(Health.Subject.PROGRESS).detail())
                    .contains("Due events wait in invoices: they cross to the store billing, which cannot be used"));
            assertThat(waiting()).extracting(WaitingEvent::attempts).containsExactly(0, 0);
            assertThat(log.messages())
                    .filteredOn(line -> line.contains("Events wait in invoices"))
                    .hasSize(1);

            tap.open();
            await().untilAsserted(() -> assertThat(invoices()).containsExactly("first", "second"));
            await().until(() -> log.messages().stream().anyMatch(line -> line.contains("cross to their store again")));
        }
    }

    @Test
    void aRowThatTheTargetRefusesBlocksOnlyItsLane() {
        startBilling(working(Invoices.class));
        billing.execute("ALTER TABLE outbox_delivery ADD CONSTRAINT picky CHECK (payload NOT LIKE '%refused%')");

        node.fire(
                new OrderPlaced("ada", "before"),
                new OrderPlaced("ada", "refused"),
                new OrderPlaced("ada", "behind"),
                new OrderPlaced("bob", "beside"));

        await().untilAsserted(() -> assertThat(invoices()).containsExactlyInAnyOrder("before", "beside"));
        await().until(() -> waiting().size() == 2 && waiting().get(0).attempts() > 2);
        assertThat(deadLetters()).isEmpty();

        billing.execute("ALTER TABLE outbox_delivery DROP CONSTRAINT picky");
        await().untilAsserted(() -> assertThat(invoices()).hasSize(4).endsWith("refused", "behind"));
    }

    @Test
    void aDeadLetterIsMadeAndReplayedInTheTarget() {
        script.on("order", 1, () -> {
            throw new PermanentFailure("No such customer");
        });
        startBilling(manual(Invoices.class));
        node.fire(new OrderPlaced("ada", "order"));
        String id = waiting().get(0).event().id();

        outbox.dispatch();
        assertThat(deadLetters()).isEmpty();
        assertThat(invoices()).isEmpty();
        assertThat(inBilling().deadLetters(Filter.all()).replay()).isOne();
        inBilling().dispatch();

        assertThat(invoices()).containsExactly("order");
        assertThat(script.seen(Delivery.class)).extracting(Delivery::id).containsExactly(id, id);
    }

    @Test
    void aRowThatIsSetAsideAfterItHasCrossedAndIsReplayedIsWrittenOnce() {
        var source = new Tap();
        startBilling(working(Invoices.class)
                .setting("outbox.event-id.retention", "1s")
                .wrapDataSource(source::before));
        Script.Gate gate = script.gate();
        source.hangAt(gate, DeliveryExecutor.class);
        node.fire(new OrderPlaced("ada", "order"));
        gate.awaitReached();

        assertThat(outbox.waiting(Filter.all()).setAside()).isOne();
        gate.open();
        await().until(() -> !invoices().isEmpty());
        // The clean-up has run once it has removed an id that is newer than the receipt.
        billing.execute("INSERT INTO outbox_event_id (id_hash, fired_at) VALUES (HASH('SHA-256', 'an id'), "
                + System.currentTimeMillis() + ")");
        await().until(() ->
                billing.column("SELECT fired_at FROM outbox_event_id").equals(List.of("" + Long.MAX_VALUE)));
        assertThat(outbox.deadLetters(Filter.all()).replay()).isOne();

        await().until(() ->
                !billing.column("SELECT fired_at FROM outbox_event_id").contains("" + Long.MAX_VALUE));
        assertThat(waiting()).isEmpty();
        assertThat(inBilling().waiting(Filter.all()).count()).isZero();
        assertThat(invoices()).containsExactly("order");
    }

    @Test
    void aRowThatIsSetAsideWhileTheTargetHangsDoesNotCross() {
        startBilling(working(Invoices.class));
        Script.Gate gate = script.gate();
        tap.hangAt(gate, Forwarder.class);
        node.fire(new OrderPlaced("ada", "withdrawn"));
        gate.awaitReached();
        long hangsSince = System.nanoTime();

        assertThat(outbox.waiting(Filter.all()).setAside()).isOne();
        node.fire(new OrderPlaced("ada", "next"));
        await().until(() ->
                System.nanoTime() - hangsSince > Duration.ofMillis(1100).toNanos());
        gate.open();

        await().until(() -> invoices().contains("next"));
        assertThat(invoices()).containsExactly("next");
    }

    @ApplicationScoped
    static class FormerInvoices {
        @Durable(name = "invoicing", store = "billing", queue = "former")
        void write(@Observes OrderPlaced event) {}
    }

    @Test
    void rowsFromBeforeAChangeOfQueueArriveInThePresentLane() {
        billing.execute("CREATE TABLE invoice (position bigint GENERATED ALWAYS AS IDENTITY, name varchar(20))");
        start(manual(FormerInvoices.class).store("billing", billing.url(), billing.user(), billing.password()));
        node.fire(new OrderPlaced("ada", "first"));
        script.fail("first", 1);
        redeploy(manual(Invoices.class).store("billing", billing.url(), billing.user(), billing.password()));
        node.fire(new OrderPlaced("ada", "second"));

        outbox.dispatch();

        assertThat(script.calls()).containsExactly("first");
        assertThat(billing.column("SELECT DISTINCT queue || lane FROM outbox_delivery"))
                .hasSize(1);
    }

    private void startBilling(Application application) {
        billing.execute("CREATE TABLE invoice (position bigint GENERATED ALWAYS AS IDENTITY, name varchar(20))");
        start(application
                .store("billing", billing.url(), billing.user(), billing.password())
                .wrapDataSource(BILLING, tap::before));
        await().ignoreExceptions().until(() -> inBilling().waiting(Filter.all()).count() == 0);
    }

    private Outbox inBilling() {
        return outbox.in(BILLING);
    }

    private List<String> invoices() {
        return billing.column("SELECT name FROM invoice ORDER BY position");
    }
}
