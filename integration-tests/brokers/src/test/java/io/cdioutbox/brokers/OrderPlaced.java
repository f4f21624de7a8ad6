package io.cdioutbox.brokers;

import io.cdioutbox.EventType;
import io.cdioutbox.OrderingKey;

@EventType(name = "com.shop.order-placed")
public record OrderPlaced(long number, @OrderingKey String customer, String product) {
    /** One of a stream of orders, which eight customers share unevenly. */
    static OrderPlaced of(long number) {
        return new OrderPlaced(number, "customer " + number * number % 15, "book");
    }
}
