package io.cdioutbox.brokers;

import static io.cdioutbox.Ordering.PER_KEY;

import io.cdioutbox.Batch;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

/** The relay that the manual of release 1.0.0 told its readers to copy. */
@ApplicationScoped
public class JmsRelay {
    @Resource(lookup = "jms/broker")
    ConnectionFactory broker;

    @Resource(lookup = "jms/orders")
    Queue orders;

    /** Each send returns once the broker has stored the message, so a failure leaves no gap in a key. */
    @Durable(queue = "jms", ordering = PER_KEY, transactional = false)
    void send(@Observes Batch<OrderPlaced> batch) {
        try (JMSContext jms = broker.createContext()) {
            for (Delivery delivery : batch.deliveries()) {
                jms.createProducer()
                        .setJMSType(delivery.type())
                        .setProperty("JMSXGroupID", delivery.key())
                        .setProperty("deliveryId", delivery.id())
                        .send(orders, delivery.payload());
            }
        }
    }
}
