package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.MappingException;
import jakarta.json.JsonValue;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the values of one declared type. If {@link #write} accepts a value, {@link #read} returns it
 * unchanged. Both throw {@link MappingException} rather than lose anything. Codecs are thread-safe.
 */
public interface TypeCodec {
    /** The member that names a value's class, where the declared type leaves it open. */
    String TYPE = "@type";
    /** The member that holds a value beside its type name, if the value is not a JSON object. */
    String VALUE = "@value";

    /** The member that holds the version of a named value, unless that is 1. */
    String VERSION = "@version";

    /** The member that marks an optional which is itself null. */
    String NULL = "@null";

    Set<String> RESERVED = Set.of(TYPE, VALUE, VERSION, NULL);

    void write(Object value, JsonOutput out);

    Object read(JsonValue json);

    default void writeNullable(@Nullable Object value, JsonOutput out) {
        if (value == null) {
            out.json().writeNull();
        } else {
            write(value, out);
        }
    }

    default @Nullable Object readNullable(JsonValue json) {
        return json.getValueType() == JsonValue.ValueType.NULL ? null : read(json);
    }

    /** The codecs that this one is made of, for the checks at deployment. */
    default List<TypeCodec> parts() {
        return List.of();
    }

    /**
     * A type whose values cannot be stored.
     *
     * @param reader reads the values that were stored while that was allowed, or is null if it never was
     */
    record Refused(List<String> problems, @Nullable TypeCodec reader) implements TypeCodec {
        static TypeCodec readOnlyIfAny(List<String> problems, TypeCodec codec) {
            return problems.isEmpty() ? codec : new Refused(problems, codec);
        }

        @Override
        public void write(Object value, JsonOutput out) {
            throw new MappingException(problems.get(0));
        }

        @Override
        public Object read(JsonValue json) {
            if (reader == null) {
                throw new MappingException(problems.get(0));
            }
            return reader.read(json);
        }

        @Override
        public List<TypeCodec> parts() {
            return Stream.ofNullable(reader).toList();
        }
    }
}
