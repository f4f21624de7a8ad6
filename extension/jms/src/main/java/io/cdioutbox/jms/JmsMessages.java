package io.cdioutbox.jms;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.Outbox;
import io.cdioutbox.UnreadableMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;

/**
 * Maps messages to JMS messages and back. CloudEvents has no binding for JMS, so this follows the binary mode of the one
 * for Kafka: the body is the data, and each attribute is a property whose name begins with {@code ce_}.
 */
public final class JmsMessages {
    private static final String PREFIX = "ce_";
    private static final String GROUP = "JMSXGroupID";

    private JmsMessages() {}

    /**
     * Reads a JMS message for {@link Outbox#receive}.
     *
     * <pre>{@code
     * outbox.receive(JmsMessages.from(message), OrderPlaced.class);
     * }</pre>
     *
     * @param message a {@code TextMessage}, or a {@code BytesMessage} in UTF-8
     * @return its attributes and its body
     * @throws UnreadableMessage if it is of another kind, or has no body. No object in it is deserialized.
     * @throws JMSRuntimeException if the provider cannot read it
     */
    public static BrokerMessage from(Message message) {
        try {
            if (message instanceof TextMessage text && text.getText() != null) {
                return new BrokerMessage(attributesOf(message), text.getText());
            }
            byte[] body = message instanceof BytesMessage ? message.getBody(byte[].class) : null;
            if (body != null) {
                return BrokerMessage.ofUtf8(attributesOf(message), body);
            }
            throw new UnreadableMessage(
                    "A JMS message holds no event. Have its sender write a TextMessage or a BytesMessage with a body.");
        } catch (JMSException e) {
            throw new JMSRuntimeException("A JMS message cannot be read", e.getErrorCode(), e);
        }
    }

    private static Map<String, String> attributesOf(Message message) throws JMSException {
        var attributes = new HashMap<String, String>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            String value = name.startsWith(PREFIX) ? message.getStringProperty(name) : null;
            if (value != null) {
                attributes.put(name.substring(PREFIX.length()), value);
            }
        }
        return attributes;
    }

    static TextMessage toText(JMSContext context, BrokerMessage message) throws JMSException {
        TextMessage text = context.createTextMessage(message.data());
        for (var attribute : message.attributes().entrySet()) {
            text.setStringProperty(PREFIX + attribute.getKey(), attribute.getValue());
        }
        if (message.key() != null) {
            text.setStringProperty(GROUP, message.key());
        }
        return text;
    }
}
