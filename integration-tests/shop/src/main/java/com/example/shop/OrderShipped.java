package com.example.shop;

import io.cdioutbox.OrderingKey;

/** The key numbers each customer's invoices in the order of their shipments. */
public record OrderShipped(long orderId, @OrderingKey String customer) {}
