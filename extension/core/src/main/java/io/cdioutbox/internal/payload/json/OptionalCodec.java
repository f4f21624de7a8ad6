package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.Optionals;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An optional is stored as its content, or as null when empty. The rare optional that is itself null is marked. */
record OptionalCodec(Class<?> type, TypeCodec content) implements TypeCodec {
    static TypeCodec of(DeclaredType type, TypeCodecs codecs) {
        Class<?> raw = type.raw();
        DeclaredType content = raw == Optional.class
                ? type.argumentOf(Optional.class, 0)
                : DeclaredType.of(
                        raw == OptionalInt.class ? int.class : raw == OptionalLong.class ? long.class : double.class);
        if (Optionals.EMPTY.containsKey(content.raw())) {
            throw new MappingException(
                    "is an optional of an optional, whose two kinds of absence look alike. Use one.");
        }
        return new OptionalCodec(raw, codecs.forMember(content));
    }

    @Override
    public void write(Object value, JsonOutput out) {
        if (value.getClass() != type) {
            throw wrongClass(value, type);
        }
        Object present = Optionals.contentOf(value);
        if (present instanceof JsonObject object && object.containsKey(NULL)) {
            throw new MappingException("holds a JSON object with the reserved member " + NULL + ". Rename it.");
        }
        content.writeNullable(present, out);
    }

    @Override
    public void writeNullable(@Nullable Object value, JsonOutput out) {
        if (value == null) {
            out.json().writeStartObject().write(NULL, true).writeEnd();
        } else {
            write(value, out);
        }
    }

    @Override
    public Object read(JsonValue json) {
        Object value = content.readNullable(json);
        if (type == OptionalInt.class) {
            return value == null ? OptionalInt.empty() : OptionalInt.of((Integer) value);
        }
        if (type == OptionalLong.class) {
            return value == null ? OptionalLong.empty() : OptionalLong.of((Long) value);
        }
        if (type == OptionalDouble.class) {
            return value == null ? OptionalDouble.empty() : OptionalDouble.of((Double) value);
        }
        return Optional.ofNullable(value);
    }

    @Override
    public @Nullable Object readNullable(JsonValue json) {
        return json instanceof JsonObject object && object.size() == 1 && object.containsKey(NULL) ? null : read(json);
    }

    @Override
    public List<TypeCodec> parts() {
        return List.of(content);
    }
}
