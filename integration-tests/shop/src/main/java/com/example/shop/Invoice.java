package com.example.shop;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** It is kept in the billing database. Nothing here keeps an order from being invoiced twice: the outbox does. */
@Entity
@Table(name = "invoice")
public class Invoice {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    @Column(name = "order_id")
    private long orderId;

    private String customer;

    protected Invoice() {}

    public Invoice(long orderId, String customer) {
        this.orderId = orderId;
        this.customer = customer;
    }

    public long orderId() {
        return orderId;
    }

    public String customer() {
        return customer;
    }
}
