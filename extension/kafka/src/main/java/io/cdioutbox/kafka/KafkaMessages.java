package io.cdioutbox.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.Outbox;
import io.cdioutbox.UnreadableMessage;
import java.util.HashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** Maps messages to Kafka records and back, in the binary mode of the CloudEvents binding for Kafka. */
public final class KafkaMessages {
    private static final String PREFIX = "ce_";
    private static final String CONTENT_TYPE = "content-type";

    private KafkaMessages() {}

    /**
     * Reads a record for {@link Outbox#receive}.
     *
     * <pre>{@code
     * outbox.receive(KafkaMessages.from(record), OrderPlaced.class);
     * }</pre>
     *
     * @param record from a consumer with Kafka's {@code ByteArrayDeserializer} or {@code StringDeserializer}
     * @return its message. That has the record's key, unless the header {@code ce_partitionkey} gives one.
     * @throws UnreadableMessage if the record's value is missing, or is not UTF-8
     * @throws IllegalArgumentException if the consumer has another deserializer
     */
    public static BrokerMessage from(ConsumerRecord<?, ?> record) {
        var attributes = new HashMap<String, String>();
        if (record.key() instanceof byte[] key) {
            attributes.put(BrokerMessage.KEY, new String(key, UTF_8));
        } else if (record.key() != null) {
            attributes.put(BrokerMessage.KEY, record.key().toString());
        }
        for (Header header : record.headers()) {
            if (header.value() != null && header.key().startsWith(PREFIX)) {
                attributes.put(header.key().substring(PREFIX.length()), new String(header.value(), UTF_8));
            } else if (header.value() != null && header.key().equals(CONTENT_TYPE)) {
                attributes.put(BrokerMessage.CONTENT_TYPE, new String(header.value(), UTF_8));
            }
        }
        if (record.value() instanceof byte[] bytes) {
            return BrokerMessage.ofUtf8(attributes, bytes);
        }
        if (record.value() instanceof String text) {
            return new BrokerMessage(attributes, text);
        }
        String place =
                "The record at offset %d of %s-%d".formatted(record.offset(), record.topic(), record.partition());
        if (record.value() == null) {
            throw new UnreadableMessage(place + " has no value, and so holds no event. Skip such records.");
        }
        throw new IllegalArgumentException(
                place + " was read as an object. Give the consumer a ByteArrayDeserializer.");
    }

    static ProducerRecord<String, String> toRecord(String topic, BrokerMessage message) {
        var record = new ProducerRecord<String, String>(topic, message.key(), message.data());
        message.attributes().forEach((name, value) -> record.headers()
                .add(name.equals(BrokerMessage.CONTENT_TYPE) ? CONTENT_TYPE : PREFIX + name, value.getBytes(UTF_8)));
        return record;
    }
}
