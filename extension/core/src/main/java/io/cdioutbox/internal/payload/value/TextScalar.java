package io.cdioutbox.internal.payload.value;

import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.MappingException;
import java.util.function.Function;

/** A simple type with a function that prints its values and one that parses them. */
record TextScalar<T>(Class<T> type, Coverage coverage, Function<T, String> printer, Function<String, T> parser)
        implements Scalar {

    enum Coverage {
        /** The text fully describes instances of the class itself, but not of subclasses. */
        OWN_CLASS,
        /** The text fully describes any instance. */
        ANY_INSTANCE,
        /** The text fully describes most instances, so each is parsed back and compared. */
        USUAL_INSTANCES
    }

    @Override
    public String text(Object value) {
        if (value.getClass() != type && (coverage == Coverage.OWN_CLASS || !type.isInstance(value))) {
            throw wrongClass(value, type);
        }
        String text = printer.apply(type.cast(value));
        if (coverage == Coverage.USUAL_INSTANCES && !DeepEquality.same(value, parse(text))) {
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
                || (coverage == Coverage.USUAL_INSTANCES
                        && !printer.apply(value).equals(text))) {
            throw unknown();
        }
        return value;
    }

    private MappingException unknown() {
        return new MappingException("is stored as text that is no " + (type.isEnum() ? "constant of " : "")
                + type.getTypeName() + ". Deploy the version that wrote it, or add an Upcaster.");
    }
}
