package io.cdioutbox.servers.app.messaging;

import io.cdioutbox.Outbox;
import io.cdioutbox.jms.JmsMessages;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

@JMSDestinationDefinition(
        name = "java:global/jms/orders",
        interfaceName = "jakarta.jms.Queue",
        destinationName = "orders")
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = "java:global/jms/orders"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            // On Payara: one message at a time. WildFly's broker keeps each key with one session anyway.
            @ActivationConfigProperty(propertyName = "endpointPoolSteadySize", propertyValue = "1"),
            @ActivationConfigProperty(propertyName = "endpointPoolMaxSize", propertyValue = "1"),
            // Otherwise Payara gives a message up at its second failure.
            @ActivationConfigProperty(propertyName = "endpointExceptionRedeliveryAttempts", propertyValue = "100000")
        })
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class OrderListener implements MessageListener {
    @Inject
    Outbox outbox;

    @Override
    public void onMessage(Message message) {
        outbox.receive(JmsMessages.from(message), OrderPlaced.class);
    }
}
