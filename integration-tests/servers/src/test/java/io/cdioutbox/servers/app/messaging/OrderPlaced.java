package io.cdioutbox.servers.app.messaging;

import io.cdioutbox.OrderingKey;
import io.cdioutbox.Published;

@Published(to = "jms:java:global/jms/orders")
public record OrderPlaced(@OrderingKey String customer, String product) {}
