package com.example.shop;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;

import io.cdioutbox.Durable;
import io.cdioutbox.PermanentFailure;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;

@ApplicationScoped
public class Payments {
    @PersistenceContext(unitName = "shop")
    EntityManager entities;

    /** A payment for no order becomes a dead letter, for a person to look into. */
    @Durable
    void credit(@Observes(during = AFTER_SUCCESS) PaymentReceived payment) {
        PurchaseOrder order = entities.find(PurchaseOrder.class, payment.orderId());
        if (order == null) {
            throw new PermanentFailure("There is no order " + payment.orderId());
        }
        order.pay(payment.amount());
    }
}
