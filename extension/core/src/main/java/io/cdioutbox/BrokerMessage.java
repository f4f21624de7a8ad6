package io.cdioutbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An event on its way through a broker: a CloudEvent whose data is text. The outbox makes one of each {@link Published}
 * event, and {@link Outbox#receive} turns one back into an event.
 *
 * @param attributes the CloudEvents attributes by their names, without the prefix that a broker's headers have
 * @param data the event's payload
 */
public record BrokerMessage(Map<String, String> attributes, String data) {
    /** The attribute with the event's {@linkplain OrderingKey key}. */
    public static final String KEY = "partitionkey";

    /** The attribute with the media type of the data. */
    public static final String CONTENT_TYPE = "datacontenttype";

    /** Copies the attributes. */
    public BrokerMessage {
        attributes = Map.copyOf(attributes);
        Objects.requireNonNull(data, "data");
    }

    /**
     * Makes a message of data that a broker has as bytes.
     *
     * @throws UnreadableMessage if they are not UTF-8
     */
    public static BrokerMessage ofUtf8(Map<String, String> attributes, byte[] data) {
        try {
            return new BrokerMessage(
                    attributes, UTF_8.newDecoder().decode(ByteBuffer.wrap(data)).toString());
        } catch (CharacterCodingException e) {
            throw new UnreadableMessage("The data of a message is not text. Have its sender write UTF-8.", e);
        }
    }

    /** The event's key, or null if it has none. */
    public @Nullable String key() {
        return attributes.get(KEY);
    }

    /** Leaves out the data and the attributes' values, since this may end up in a log. */
    @Override
    public String toString() {
        return "BrokerMessage of " + data.length() + " characters";
    }
}
