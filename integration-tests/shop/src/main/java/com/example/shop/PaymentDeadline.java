package com.example.shop;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;
import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Duration;

/** Withdraws an order that is not paid in time. {@link Payments} cancels the timeout of one that is. */
@ApplicationScoped
public class PaymentDeadline {
    @PersistenceContext(unitName = "shop")
    EntityManager entities;

    @Inject
    Outbox outbox;

    /** A plain observer, so the timeout commits together with the order. */
    void start(@Observes OrderPlaced order) {
        outbox.event(new PaymentOverdue(order.orderId()))
                .delay(Duration.ofMinutes(30))
                .replacing(order.orderId())
                .fire();
    }

    /** Locks the order first, as a payment does. The outbox locks the timeout's name last, when it acknowledges. */
    @Durable
    void expire(@Observes(during = AFTER_SUCCESS) PaymentOverdue overdue) {
        PurchaseOrder order = entities.find(PurchaseOrder.class, overdue.orderId(), PESSIMISTIC_WRITE);
        if (!order.isPaid()) {
            order.withdraw();
        }
    }
}
