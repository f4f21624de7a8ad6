package com.example.shop;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;
import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;

@ApplicationScoped
public class Payments {
    @PersistenceContext(unitName = "shop")
    EntityManager entities;

    @Inject
    Outbox outbox;

    /**
     * A payment for no order, or one that is too late, becomes a dead letter for a person to look into. This locks the
     * order before the timeout's name, as {@link PaymentDeadline} does, so the two cannot deadlock.
     */
    @Durable
    void credit(@Observes(during = AFTER_SUCCESS) PaymentReceived payment) {
        PurchaseOrder order = entities.find(PurchaseOrder.class, payment.orderId(), PESSIMISTIC_WRITE);
        if (order == null) {
            throw new PermanentFailure("There is no order " + payment.orderId());
        }
        if (order.isWithdrawn()) {
            throw new PermanentFailure("Order " + order.id() + " was withdrawn. Refund the payment.");
        }
        order.pay(payment.amount());
        if (order.isPaid()) {
            outbox.cancel(PaymentOverdue.class, order.id());
        }
    }
}
