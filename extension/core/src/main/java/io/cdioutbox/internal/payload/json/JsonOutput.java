package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.type.PayloadLimits;
import jakarta.json.JsonArray;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import jakarta.json.stream.JsonGenerator;
import jakarta.json.stream.JsonGeneratorFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes one payload, and enforces the limits on its size and depth. Only the firing thread uses it. */
final class JsonOutput {
    private static final int CYCLE_CHECK_DEPTH = 12;

    private final PayloadWriter text;
    private final JsonGenerator json;
    private final List<Object> path = new ArrayList<>();

    JsonOutput(JsonGeneratorFactory generators, long limit) {
        text = new PayloadWriter(limit);
        json = generators.createGenerator(text);
    }

    JsonGenerator json() {
        return json;
    }

    void checkRoomFor(long bytes) {
        text.checkRoomFor(bytes);
    }

    void string(String value) {
        text.checkRoomFor(value.length());
        json.write(value);
    }

    void startObject(Object value) {
        enter(value);
        json.writeStartObject();
    }

    void startArray(Object value) {
        enter(value);
        json.writeStartArray();
    }

    void end() {
        path.remove(path.size() - 1);
        json.writeEnd();
    }

    /** Writes a value beside the name of its type. */
    void named(String type, TypeCodec codec, Object value) {
        startObject(new Object());
        json.write(TypeCodec.TYPE, type).writeKey(TypeCodec.VALUE);
        codec.write(value, this);
        end();
    }

    void tree(JsonValue value) {
        if (value instanceof JsonObject object) {
            startObject(object);
            for (Map.Entry<String, JsonValue> member : object.entrySet()) {
                json.writeKey(member.getKey());
                tree(member.getValue());
            }
            end();
        } else if (value instanceof JsonArray array) {
            startArray(array);
            array.forEach(this::tree);
            end();
        } else if (value instanceof JsonString string) {
            string(string.getString());
        } else if (value instanceof JsonNumber && value.toString().length() > PayloadLimits.MAX_NUMBER_LENGTH) {
            throw new MappingException(
                    "holds a JSON number of over " + PayloadLimits.MAX_NUMBER_LENGTH + " digits. Use a JSON string.");
        } else {
            json.write(value);
        }
    }

    String finish() {
        json.close();
        return text.finish();
    }

    @SuppressWarnings("ReferenceEquality")
    private void enter(Object value) {
        int depth = path.size();
        // A cycle reaches every depth, so checking at two depths finds it, and costs shallow events nothing.
        if ((depth == CYCLE_CHECK_DEPTH || depth == PayloadLimits.MAX_DEPTH)
                && path.stream().anyMatch(outer -> outer == value)) {
            throw new MappingException(
                    "is part of a cycle. Refer to the other side by its id, or make the member transient.");
        }
        if (depth == PayloadLimits.MAX_DEPTH) {
            throw new MappingException(
                    "is nested more than " + PayloadLimits.MAX_DEPTH + " levels deep. Use a list instead of a chain.");
        }
        path.add(value);
    }
}
