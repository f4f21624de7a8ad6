package com.example.shop;

import io.cdioutbox.AggregateRoot;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.math.BigDecimal;

/** An aggregate: saving it fires the events that it has raised. */
@Entity
@Table(name = "purchase_order")
public class PurchaseOrder extends AggregateRoot {
    private static final long serialVersionUID = 1;

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    private String customer;
    private String product;
    private BigDecimal price;
    private BigDecimal paid = BigDecimal.ZERO;
    private boolean withdrawn;

    protected PurchaseOrder() {}

    public PurchaseOrder(String customer, String product, BigDecimal price) {
        this.customer = customer;
        this.product = product;
        this.price = price;
        // A function, because the event needs the id that the database gives.
        raise((PurchaseOrder saved) -> new OrderPlaced(saved.id(), customer, product));
    }

    public void pay(BigDecimal amount) {
        paid = paid.add(amount);
    }

    public void withdraw() {
        withdrawn = true;
        raise(new OrderWithdrawn(id, customer));
    }

    public boolean isPaid() {
        return paid.compareTo(price) >= 0;
    }

    public boolean isWithdrawn() {
        return withdrawn;
    }

    public long id() {
        return id;
    }

    public String customer() {
        return customer;
    }

    public String product() {
        return product;
    }

    public BigDecimal price() {
        return price;
    }

    public BigDecimal paid() {
        return paid;
    }
}
