package io.cdioutbox.internal.payload.json;

import jakarta.json.JsonArray;
import jakarta.json.JsonException;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import jakarta.json.stream.JsonGeneratorFactory;
import jakarta.json.stream.JsonParser;
import jakarta.json.stream.JsonParserFactory;
import java.io.StringReader;
import java.util.Map;

/**
 * Writes and parses text with the server's JSON-P provider. The provider is looked up once, on the deploying thread,
 * because the lookup is slow and needs that thread's class loader.
 */
public final class JsonText {
    private final JsonProvider provider = JsonProvider.provider();
    private final JsonGeneratorFactory generators = provider.createGeneratorFactory(Map.of());
    /** Parsson 1.1.8 stops at 15 million characters, and must read all that outbox.max-payload-size lets in. */
    private final JsonParserFactory parsers =
            provider.createParserFactory(Map.of("org.eclipse.parsson.maxParsingLimit", Integer.MAX_VALUE));

    private final long limit;

    public JsonText(long limit) {
        this.limit = limit;
    }

    JsonProvider provider() {
        return provider;
    }

    PayloadWriter newWriter() {
        return new PayloadWriter(limit);
    }

    public String write(TypeCodec codec, Object value) {
        JsonOutput out = new JsonOutput(generators, limit);
        codec.write(value, out);
        return out.finish();
    }

    /** Refuses a text that is too large, for payloads that an {@code EventSerializer} has written. */
    public void checkSize(String text) {
        PayloadWriter.checkSize(text, limit);
    }

    /** Parses exactly one value, with nothing after it. */
    public JsonValue parse(String text) {
        // Parsers check what follows an object or an array, and not what follows a bare value.
        boolean bare = !text.startsWith("{");
        try (JsonParser parser = parsers.createParser(new StringReader(bare ? "[" + text + "]" : text))) {
            parser.next();
            JsonValue value = parser.getValue();
            if (parser.hasNext() || (bare && ((JsonArray) value).size() != 1)) {
                throw new JsonException("Not exactly one value");
            }
            return bare ? ((JsonArray) value).get(0) : value;
        }
    }
}
