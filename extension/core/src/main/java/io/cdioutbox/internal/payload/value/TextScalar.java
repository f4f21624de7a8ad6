package io.cdioutbox.internal.payload.value;

import io.cdioutbox.internal.payload.json.TypeCodec;

import io.cdioutbox.internal.payload.json.JsonOutput;

import io.cdioutbox.internal.payload.type.MappingException;

import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.util.function.Function;

/** A value that is stored as a JSON string. */
record TextScalar<T>(Class<T> type, Fidelity fidelity, Function<T, String> printer, Function<String, T> parser)
        implements Scalar {

    enum Fidelity {
        /** The text says all about an instance of the class itself, and not about one of a subclass. */
        OWN_CLASS,
        /** The text says all about any instance. */
        ANY_INSTANCE,
        /** The text says all about the usual instances only, so each is tried. */
        DOUBTFUL
    }

    @Override
    public void write(Object value, JsonOutput out) {
        if (value instanceof byte[] bytes) {
            out.expect(bytes.length * 4L / 3);
        }
        out.string(text(value));
    }

    @Override
    public Object read(JsonValue json) {
        return parse(TypeCodec.expect(JsonString.class, json).getString());
    }

    @Override
    public String text(Object value) {
        if (value.getClass() != type && (fidelity == Fidelity.OWN_CLASS || !type.isInstance(value))) {
            throw TypeCodec.wrongClass(value, type);
        }
        String text = printer.apply(type.cast(value));
        if (fidelity == Fidelity.DOUBTFUL && !DeepEquality.same(value, parse(text))) {
            throw new MappingException(
                    "holds a " + type.getName() + " that its standard text does not describe in full."
                            + " Use a type that holds only the value, such as one of java.time, or give the member a JsonbAdapter.");
        }
        return text;
    }

    @Override
    public Object parse(String text) {
        T value;
        try {
            value = parser.apply(text);
        } catch (RuntimeException e) {
            throw unknown();
        }
        if (value == null
                || (fidelity == Fidelity.DOUBTFUL && !printer.apply(value).equals(text))) {
            throw unknown();
        }
        return value;
    }

    private MappingException unknown() {
        return new MappingException("is stored as text that is no " + (type.isEnum() ? "constant of " : "") + type.getTypeName()
                + ". Deploy the version that wrote it, or add an Upcaster.");
    }
}
