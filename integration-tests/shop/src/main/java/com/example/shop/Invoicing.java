package com.example.shop;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;

import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;

@ApplicationScoped
public class Invoicing {
    @PersistenceContext(unitName = "billing")
    EntityManager entities;

    /**
     * The event is fired in the shop's database, and the invoice is written to billing's. The outbox carries the event
     * across first, so the invoice is written exactly once, though neither data source is XA.
     */
    @Durable(store = "billing")
    void invoice(@Observes(during = AFTER_SUCCESS) OrderShipped order) {
        entities.persist(new Invoice(order.orderId(), order.customer()));
    }
}
