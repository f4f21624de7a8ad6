package com.example.shop;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import java.math.BigDecimal;
import java.util.List;

@ApplicationScoped
public class Checkout {
    private static final BigDecimal CREDIT_LIMIT = new BigDecimal("10000");

    @PersistenceContext(unitName = "shop")
    EntityManager entities;

    /** Places all of the orders or none. The events that they have raised are stored in the same transaction, and share its fate. */
    @Transactional
    public void place(List<PurchaseOrder> orders) {
        for (PurchaseOrder order : orders) {
            entities.persist(order);
            if (order.price().compareTo(CREDIT_LIMIT) > 0) {
                throw new CreditRefused(order.customer());
            }
        }
    }
}
