package io.cdioutbox.internal.cdi.broker;

import static io.cdioutbox.internal.payload.type.MappingException.quote;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.Delivery;
import io.cdioutbox.internal.payload.Payload;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.Headers;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The CloudEvents attributes of a message, in both directions. Other systems read them, so their names and meanings must
 * not change. Reading throws {@link IllegalArgumentException} for an attribute that is missing or malformed.
 */
final class CloudEvents {
    private static final String SPEC_VERSION = "specversion";
    private static final String ID = "id";
    private static final String SOURCE = "source";
    private static final String TYPE = "type";
    private static final String TIME = "time";
    private static final String DATA_VERSION = "dataversion";
    private static final String TENANT = "tenant";
    private static final List<String> TRACE = List.of("traceparent", "tracestate");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private final String source;
    private final String contentType;

    CloudEvents(Settings settings) {
        source = settings.get(CoreSettings.SOURCE);
        contentType = settings.get(CoreSettings.CONTENT_TYPE);
    }

    /** The headers of the application's propagators stay behind: they may name a user, and were not meant for others. */
    BrokerMessage messageOf(Delivery delivery) {
        Map<String, String> attributes = traceIn(delivery.headers());
        attributes.put(SPEC_VERSION, "1.0");
        attributes.put(ID, delivery.id());
        attributes.put(SOURCE, source);
        attributes.put(TYPE, delivery.type());
        attributes.put(TIME, delivery.firedAt().toString());
        attributes.put(DATA_VERSION, Integer.toString(delivery.version()));
        attributes.put(BrokerMessage.CONTENT_TYPE, contentType);
        Optional.ofNullable(delivery.key()).ifPresent(key -> attributes.put(BrokerMessage.KEY, key));
        if (delivery.store().tenant()) {
            attributes.put(TENANT, delivery.store().name());
        }
        return new BrokerMessage(attributes, delivery.payload());
    }

    /**
     * What tells a message from all others. An id need only be unique within its source. A UUID is unique anyway, and
     * stands alone, so that a repeat is still known after the sender has changed its source.
     */
    static String identityOf(BrokerMessage message) {
        String id = required(message, ID);
        return UUID.matcher(id).matches() ? id : required(message, SOURCE) + ' ' + id;
    }

    static Payload payloadOf(BrokerMessage message) {
        String specVersion = required(message, SPEC_VERSION);
        if (!specVersion.equals("1.0")) {
            throw malformed(SPEC_VERSION, specVersion, "1.0");
        }
        String version = message.attributes().getOrDefault(DATA_VERSION, "1");
        if (!version.matches("[1-9]\\d{0,8}")) {
            throw malformed(DATA_VERSION, version, "a number from 1");
        }
        return new Payload(required(message, TYPE), Integer.parseInt(version), message.data());
    }

    static Optional<Instant> timeOf(BrokerMessage message) {
        return Optional.ofNullable(message.attributes().get(TIME)).map(text -> {
            try {
                return OffsetDateTime.parse(text).toInstant();
            } catch (DateTimeException e) {
                throw malformed(TIME, text, "a time such as 2027-01-31T12:00:00Z");
            }
        });
    }

    static Optional<String> tenantOf(BrokerMessage message) {
        return Optional.ofNullable(message.attributes().get(TENANT));
    }

    /** The trace as it is stored. One that is too long for that is dropped, as the W3C allows. */
    static String traceOf(BrokerMessage message) {
        String stored = Headers.write(traceIn(message.attributes()));
        return stored.length() > Headers.MAX_LENGTH ? "" : stored;
    }

    private static Map<String, String> traceIn(Map<String, String> headers) {
        var trace = new HashMap<>(headers);
        trace.keySet().retainAll(TRACE);
        return trace;
    }

    private static String required(BrokerMessage message, String name) {
        String value = message.attributes().getOrDefault(name, "");
        if (value.isEmpty()) {
            throw new IllegalArgumentException("it lacks the attribute " + name
                    + ". Have its sender write CloudEvents in binary mode, with a header ce_" + name + '.');
        }
        return value;
    }

    private static IllegalArgumentException malformed(String name, String value, String expected) {
        return new IllegalArgumentException(
                "its attribute " + name + " is " + quote(value) + ". Have its sender write " + expected + '.');
    }

    /** Names a message in an error. */
    static String describe(BrokerMessage message) {
        String id = message.attributes().get(ID);
        return id == null ? "A message" : "The message " + quote(id);
    }
}
