package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.DeepEquality;
import io.cdioutbox.internal.payload.value.Scalars;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import jakarta.json.bind.Jsonb;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A class that JSON-B writes and reads. JSON-B silently drops what it does not understand. So each written value is
 * read back and compared, and each value that is read is written again and compared.
 *
 * @param ownSerializer whether the application serializes the class itself, in which case its {@code equals} counts
 * @param leftOut the names of the members that it and the classes within it leave out
 */
record JsonbCodec(DeclaredType type, boolean ownSerializer, Set<String> leftOut, Jsonb jsonb, JsonText text)
        implements TypeCodec {
    private static final String REMEDY = "A class with JSON-B annotations must be one that JSON-B can write and read:"
            + " public, with one constructor or a @JsonbCreator. Or give it a JsonbAdapter.";

    @Override
    public void write(Object value, JsonOutput out) {
        JsonValue json = toJson(value);
        out.tree(json);
        Object copy = fromJson(json);
        String difference =
                ownSerializer ? DeepEquality.differenceUnlessEqual(value, copy) : DeepEquality.difference(value, copy);
        if (difference != null) {
            MappingException lossy =
                    new MappingException("does not come back unchanged from JSON-B. Give it a format, serializer or"
                            + " JsonbAdapter that keeps all of it, or mark it @JsonbTransient.");
            throw difference.isEmpty() ? lossy : lossy.in(difference);
        }
    }

    @Override
    public Object read(JsonValue json) {
        Object value = fromJson(json);
        if (!keepsMembers(json, toJson(value))) {
            throw new MappingException(
                    "is stored with a member that " + type.raw().getName()
                            + " lacks. Deploy the version that has it, or add an Upcaster that renames or removes it.");
        }
        return value;
    }

    private JsonValue toJson(Object value) {
        PayloadWriter written = text.newWriter();
        try {
            jsonb.toJson(value, value.getClass() == type.raw() ? type.reflected() : value.getClass(), written);
            return text.parse(written.finish());
        } catch (RuntimeException | StackOverflowError e) {
            throw MappingException.thrownBy("JSON-B", e).remedy("It may hold no cycle. " + REMEDY);
        }
    }

    private Object fromJson(JsonValue json) {
        try {
            return Scalars.boxed(type.raw())
                    .cast(Objects.requireNonNull(jsonb.fromJson(json.toString(), type.reflected())));
        } catch (RuntimeException | StackOverflowError e) {
            throw MappingException.thrownBy("JSON-B", e).remedy(REMEDY);
        }
    }

    private boolean keepsMembers(JsonValue stored, JsonValue kept) {
        if (stored instanceof JsonObject object && kept instanceof JsonObject other) {
            return object.entrySet().stream().allMatch(member -> {
                JsonValue counterpart = other.get(member.getKey());
                return counterpart == null
                        ? leftOut.contains(member.getKey())
                        : keepsMembers(member.getValue(), counterpart);
            });
        }
        if (stored instanceof JsonArray array && kept instanceof JsonArray other) {
            // A set may come back in another order.
            return array.size() == other.size()
                    && IntStream.range(0, array.size())
                            .allMatch(i -> keepsMembers(array.get(i), other.get(i))
                                    || other.stream().anyMatch(item -> keepsMembers(array.get(i), item)));
        }
        return stored.getValueType() == JsonValue.ValueType.NULL || kept.getValueType() != JsonValue.ValueType.NULL;
    }
}
