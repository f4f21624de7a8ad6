package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.MappingException;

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

/** One payload as it is written, with its limits of size and depth. It belongs to the thread that fires. */
public final class JsonOutput {
    /** Well within both a thread's stack and the 1,000 levels that JSON-P parsers accept. */
    public static final int MAX_DEPTH = 256;
    /** JSON-P parsers refuse numbers that are not much longer. */
    public static final int LONGEST_NUMBER = 1000;

    private static final int SUSPICIOUS_DEPTH = 12;

    private final PayloadWriter text;
    private final JsonGenerator json;
    private final List<Object> path = new ArrayList<>();

    JsonOutput(JsonGeneratorFactory generators, long limit) {
        text = new PayloadWriter(limit);
        json = generators.createGenerator(text);
    }

    public JsonGenerator json() {
        return json;
    }

    public void expect(long bytes) {
        text.expect(bytes);
    }

    public void string(String value) {
        text.expect(value.length());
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
    void named(String type, TypeCodec shape, Object value) {
        startObject(new Object());
        json.write(TypeCodec.TYPE, type).writeKey(TypeCodec.VALUE);
        shape.write(value, this);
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
        } else if (value instanceof JsonNumber && value.toString().length() > LONGEST_NUMBER) {
            throw new MappingException("holds a JSON number of over " + LONGEST_NUMBER + " digits. Use a JSON string.");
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
        // A cycle passes every depth, so ordinary events need not be searched for one.
        if ((depth == SUSPICIOUS_DEPTH || depth == MAX_DEPTH) && path.stream().anyMatch(outer -> outer == value)) {
            throw new MappingException("is part of a cycle. Refer to the other side by its id, or make the member transient.");
        }
        if (depth == MAX_DEPTH) {
            throw new MappingException("is nested more than " + MAX_DEPTH + " levels deep. Use a list instead of a chain.");
        }
        path.add(value);
    }
}
