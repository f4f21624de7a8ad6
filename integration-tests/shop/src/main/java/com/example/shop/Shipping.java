package com.example.shop;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;

@ApplicationScoped
public class Shipping {
    @PersistenceContext(unitName = "shop")
    EntityManager entities;

    @Inject
    Carrier carrier;

    @Inject
    Event<OrderShipped> shipped;

    /**
     * The shipment commits together with the event's acknowledgement, so it is written exactly once. The call to the
     * carrier may be repeated, so it carries an idempotency key.
     */
    @Durable
    void ship(@Observes(during = AFTER_SUCCESS) OrderPlaced order, Delivery delivery)
            throws IOException, InterruptedException {
        entities.persist(new Shipment(order.orderId(), delivery.attempt()));
        carrier.book(order.product(), delivery.id());
        shipped.fire(new OrderShipped(order.orderId(), order.customer()));
    }
}
