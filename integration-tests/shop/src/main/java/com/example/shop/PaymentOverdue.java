package com.example.shop;

/** The timeout of an order's payment. It is fired with a delay, and with the order's id as its name. */
public record PaymentOverdue(long orderId) {}
