package io.cdioutbox.jms;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.spi.Broker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import java.util.List;

/**
 * Sends one persistent message at a time. Each send returns once the broker has stored the message, so a failure leaves
 * no gap in a key. A local transaction would be faster, but Jakarta EE lets a server's factory ignore it.
 */
record JmsBroker(JmsResources resources) implements Broker {

    @Override
    public void send(String name, List<BrokerMessage> messages) throws JMSException {
        Destination destination = resources.destination(name);
        try (JMSContext context = resources.connect()) {
            JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.PERSISTENT);
            for (BrokerMessage message : messages) {
                producer.send(destination, JmsMessages.toText(context, message));
            }
        }
    }

    @Override
    public void close() throws Exception {
        resources.close();
    }
}
