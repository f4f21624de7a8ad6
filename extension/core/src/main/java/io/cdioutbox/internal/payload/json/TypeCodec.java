package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.MappingException;

import jakarta.json.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one declared type are stored. Whatever {@link #write} accepts, {@link #read} gives back unchanged;
 * both throw {@link MappingException} rather than lose anything. Shapes are shared between threads.
 */
public interface TypeCodec {
    /** The member that names a value's class, where the declared type leaves it open. */
    String TYPE = "@type";
    /** The member that holds a named value which has no members of its own. */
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

    /** The shapes that this one is made of, for the checks at deployment. */
    default List<TypeCodec> parts() {
        return List.of();
    }

    static <T extends JsonValue> T expect(Class<T> kind, JsonValue json) {
        if (!kind.isInstance(json)) {
            throw unexpected(json);
        }
        return kind.cast(json);
    }

    static MappingException unexpected(JsonValue json) {
        return new MappingException("is stored as a JSON " + json.getValueType().name().toLowerCase(Locale.ROOT)
                + " that its type cannot hold. If the type has changed, add an Upcaster.");
    }

    static MappingException wrongClass(Object value, Class<?> declared) {
        String actual = value.getClass().getName();
        if (actual.contains("$HibernateProxy")) {
            return new MappingException("holds a JPA proxy. Put the entity's id, or a record of its values, in the event.");
        }
        return new MappingException("holds a " + actual + ", which would not come back from the declared type "
                + declared.getName() + ". Declare the exact type or a sealed one, or put @EventType on the class.");
    }

    /** A type whose values may no longer be stored, while those that have been are still read. */
    record ReadOnly(List<String> problems, TypeCodec shape) implements TypeCodec {
        static TypeCodec ifAny(List<String> problems, TypeCodec shape) {
            return problems.isEmpty() ? shape : new ReadOnly(problems, shape);
        }

        @Override
        public void write(Object value, JsonOutput out) {
            throw new MappingException(problems.get(0));
        }

        @Override
        public Object read(JsonValue json) {
            return shape.read(json);
        }

        @Override
        public List<TypeCodec> parts() {
            return List.of(shape);
        }
    }

    /** A type whose values cannot be stored. */
    record Refused(String problem) implements TypeCodec {
        @Override
        public void write(Object value, JsonOutput out) {
            throw new MappingException(problem);
        }

        @Override
        public Object read(JsonValue json) {
            throw new MappingException(problem);
        }
    }
}
