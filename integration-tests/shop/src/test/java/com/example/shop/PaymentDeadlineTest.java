package com.example.shop;

import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.example.shop.PaymentWebhook.Notice;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxKit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The saga of an order's payment. The manual quotes these tests. */
class PaymentDeadlineTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @RegisterExtension
    OutboxKit kit = OutboxKit.of(Application.of(
                    Checkout.class, PaymentDeadline.class, PaymentWebhook.class, Payments.class, Withdrawals.class)
            .entities(JpaProvider.HIBERNATE, PurchaseOrder.class)
            .database("jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=60000", "sa", ""));

    @Inject
    Checkout checkout;

    @Inject
    PaymentWebhook webhook;

    @Inject
    Payments payments;

    @Inject
    Withdrawals withdrawals;

    @Inject
    EntityManager entities;

    @Inject
    DataSource database;

    /** Lets a test act while a timeout's transaction is about to commit. */
    @ApplicationScoped
    static class Withdrawals {
        private volatile Runnable action = () -> {};

        void beforeCommit(Runnable next) {
            action = next;
        }

        void on(@Observes OrderWithdrawn withdrawn) {
            action.run();
        }
    }

    @Test
    void anOrderThatIsNotPaidInTimeIsWithdrawn() {
        long order = placeOrder();

        kit.advance(Duration.ofMinutes(29));
        kit.deliver();
        kit.assertNotFired(OrderWithdrawn.class);

        kit.advance(Duration.ofMinutes(1));
        kit.deliver();
        kit.assertFired(new OrderWithdrawn(order, "ada"));
    }

    @Test
    void thePaymentCancelsTheTimeout() {
        long order = placeOrder();

        webhook.receive(new Notice("pay-1", order, BigDecimal.TEN));
        kit.deliver();

        kit.assertCancelled(new PaymentOverdue(order));
        kit.assertAllDelivered();
    }

    @Test
    void aPartPaymentDoesNotSaveTheOrderAndTheRestComesTooLate() {
        long order = placeOrder();
        webhook.receive(new Notice("pay-1", order, BigDecimal.ONE));
        kit.deliver();
        kit.advanceToNextDue();
        kit.deliver();

        webhook.receive(new Notice("pay-2", order, BigDecimal.valueOf(9)));

        assertThat(kit.attemptDelivery()).singleElement().asString().contains("Refund the payment");
        assertThat(kit.cancelled(PaymentOverdue.class)).isEmpty();
        assertThat(load(order).paid()).isEqualByComparingTo("1");
    }

    @Test
    void aPaymentThatHasLockedTheOrderWinsAgainstARunningTimeout() {
        long order = placeOrder();
        kit.advanceToNextDue();
        var timeout = new FutureTask<>(kit::deliver);

        kit.transaction(() -> {
            entities.find(PurchaseOrder.class, order, PESSIMISTIC_WRITE);
            runUntilBlocked(timeout);
            payments.credit(new PaymentReceived("pay-1", order, BigDecimal.TEN));
        });

        assertThat(timeout).succeedsWithin(PATIENCE).isEqualTo(0);
        assertThat(load(order)).returns(true, PurchaseOrder::isPaid).returns(false, PurchaseOrder::isWithdrawn);
        kit.assertCancelled(new PaymentOverdue(order));
        kit.assertAllDelivered();
    }

    @Test
    void aTimeoutThatHasLockedTheOrderWinsAgainstARunningPayment() {
        long order = placeOrder();
        kit.advanceToNextDue();
        var payment = new FutureTask<>(
                () -> kit.transaction(() -> payments.credit(new PaymentReceived("pay-1", order, BigDecimal.TEN))),
                true);
        withdrawals.beforeCommit(() -> runUntilBlocked(payment));

        kit.deliver();

        assertThat(payment).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(PermanentFailure.class);
        assertThat(load(order)).returns(false, PurchaseOrder::isPaid).returns(true, PurchaseOrder::isWithdrawn);
        kit.assertAllDelivered();
    }

    private void runUntilBlocked(Runnable rival) {
        new Thread(rival).start();
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(this::aSessionWaitsForALock);
    }

    private boolean aSessionWaitsForALock() throws SQLException {
        try (var connection = database.getConnection();
                var statement = connection.createStatement();
                var rows = statement.executeQuery(
                        "SELECT 1 FROM information_schema.sessions WHERE blocker_id IS NOT NULL")) {
            return rows.next();
        }
    }

    private long placeOrder() {
        var order = new PurchaseOrder("ada", "book", BigDecimal.TEN);
        checkout.place(List.of(order));
        return order.id();
    }

    private PurchaseOrder load(long order) {
        return entities.find(PurchaseOrder.class, order);
    }
}
