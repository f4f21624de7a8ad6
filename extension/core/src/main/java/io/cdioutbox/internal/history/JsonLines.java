package io.cdioutbox.internal.history;

import io.cdioutbox.Failure;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Headers;
import jakarta.json.Json;
import jakarta.json.stream.JsonGenerator;
import jakarta.json.stream.JsonGeneratorFactory;
import java.io.StringWriter;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the lines of an archive. Create it on the deploying thread, which can find the server's JSON-P. */
final class JsonLines {

    /** Lone surrogates, which UTF-8 cannot hold, and what some readers take for the end of a line. */
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cs}\\p{Zl}\\p{Zp}\\x85]");

    private final JsonGeneratorFactory generators = Json.createGeneratorFactory(Map.of());

    /** The payload goes in as a string: so it stays exact, and need not be JSON. */
    String write(StoreId store, ArchivableRow row, Body body) {
        Envelope envelope = row.event().envelope();
        Failure failure = row.failure();
        var line = new StringWriter();
        try (JsonGenerator json = generators.createGenerator(line)) {
            json.writeStartObject();
            // It comes first, where ArchiveBatch.store() reads it.
            writeIfPresent(json, store.tenant() ? "tenant" : "store", store.isDefault() ? null : store.name());
            json.write("id", envelope.deliveryId())
                    .write("queue", envelope.queue())
                    .write("handler", envelope.handler())
                    .write("type", envelope.type())
                    .write("version", envelope.version());
            writeIfPresent(json, "key", body.key());
            json.write("firedAt", Instant.ofEpochMilli(envelope.firedAt()).toString());
            writeIfPresent(json, "occurredAt", envelope.occurredAt());
            String endedAt = Instant.ofEpochMilli(row.endedAt()).toString();
            json.write(row.reason() == null ? "deliveredAt" : "deadAt", endedAt);
            writeIfPresent(json, "reason", row.reason());
            json.write("attempts", row.attempts());
            if (failure != null) {
                json.write("lastException", failure.exception()).write("lastTrace", failure.trace());
            }
            json.writeStartObject("headers");
            new TreeMap<>(Headers.read(envelope.context(), envelope.trace())).forEach(json::write);
            json.writeEnd().write("payload", body.payload()).writeEnd();
        }
        return UNSAFE.matcher(line.toString())
                .replaceAll(unsafe ->
                        "\\\\u" + HexFormat.of().toHexDigits(unsafe.group().charAt(0)));
    }

    private static void writeIfPresent(JsonGenerator json, String name, @Nullable Object value) {
        if (value != null) {
            json.write(name, value.toString());
        }
    }
}
