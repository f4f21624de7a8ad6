package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.TestDatabase;
import java.util.List;

/** What the billing database says of the shop's orders, read past the application and the outbox. */
record InvoiceAudit(long invoices, long missing, long repeated, long outOfOrder) {

    static InvoiceAudit of(TestDatabase shop, TestDatabase billing) {
        List<String> invoiced = billing.column("SELECT order_id FROM invoice");
        List<String> overtaken = billing.column("""
                SELECT order_id FROM (
                  SELECT order_id, lag(order_id) OVER (PARTITION BY customer ORDER BY id) AS previous
                  FROM invoice) invoiced
                WHERE previous > order_id""");
        return new InvoiceAudit(
                invoiced.size(),
                shop.column("SELECT id FROM purchase_order").stream()
                        .filter(order -> !invoiced.contains(order))
                        .count(),
                invoiced.size() - invoiced.stream().distinct().count(),
                overtaken.size());
    }

    void assertInvoicedOnceAndInOrder(long committed) {
        assertThat(this).isEqualTo(new InvoiceAudit(committed, 0, 0, 0));
    }
}
