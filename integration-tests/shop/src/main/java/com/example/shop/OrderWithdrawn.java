package com.example.shop;

/** An order was not paid in time. A real shop would now recall the parcel and credit the invoice. */
public record OrderWithdrawn(long orderId, String customer) {}
