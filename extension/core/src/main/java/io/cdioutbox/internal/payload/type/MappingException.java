package io.cdioutbox.internal.payload.type;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.payload.type.PayloadLimits.TooLarge;
import jakarta.json.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A value cannot be written or read exactly. The codecs that it passes through add the name of the member at fault. */
public final class MappingException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_NAME_LENGTH = 200;

    private @Nullable String member;

    /** The problem completes a sentence that begins with the member's name. */
    public MappingException(String problem) {
        super(problem, null, false, false);
    }

    /** Keeps only the class and the origin of the root cause, because its message may quote a payload. */
    public static MappingException thrownBy(String thrower, Throwable thrown) {
        List<Throwable> chain = Causes.chain(thrown);
        Throwable root = chain.get(chain.size() - 1);
        if (root instanceof OutOfMemoryError error) {
            throw error;
        }
        if (root instanceof TooLarge tooLarge) {
            throw tooLarge;
        }
        StackTraceElement[] trace = root.getStackTrace();
        return new MappingException("failed in " + thrower + ", which threw "
                + root.getClass().getName() + (trace.length == 0 ? "" : " at " + trace[0]) + ".");
    }

    public static <T extends JsonValue> T expect(Class<T> kind, JsonValue json) {
        if (!kind.isInstance(json)) {
            throw unexpected(json);
        }
        return kind.cast(json);
    }

    public static MappingException unexpected(JsonValue json) {
        return new MappingException(
                "is stored as a JSON " + json.getValueType().name().toLowerCase(Locale.ROOT)
                        + " that its type cannot hold. If the type has changed, add an Upcaster.");
    }

    /** No value of the class can be stored. The problem follows its name and a comma. */
    public static MappingException unstorable(Class<?> type, String problem) {
        return new MappingException("is a " + type.getName() + ", " + problem);
    }

    public static MappingException wrongClass(Object value, Class<?> declared) {
        String actual = value.getClass().getName();
        if (actual.contains("$HibernateProxy")) {
            return new MappingException(
                    "holds a JPA proxy. Put the entity's id, or a record of its values, in the event.");
        }
        return new MappingException("holds a " + actual + ", which would not come back from the declared type "
                + declared.getName() + ". Declare the exact type or a sealed one, or put @EventType on the class.");
    }

    /** Quotes a name from a stored row, shortened and without control characters, for a log line. */
    public static String quote(String name) {
        String shortened = name.length() > MAX_NAME_LENGTH ? name.substring(0, MAX_NAME_LENGTH) + "..." : name;
        return "'" + shortened.replaceAll("[\\p{Cc}\\p{Cs}]", "?") + "'";
    }

    public MappingException in(String place) {
        if (member == null) {
            member = place;
        }
        return this;
    }

    public MappingException remedy(String remedy) {
        return new MappingException(getMessage() + " " + remedy);
    }

    public String describe() {
        return (member == null ? "it" : member) + " " + getMessage();
    }
}
