package io.cdioutbox.internal.payload.key;

import io.cdioutbox.internal.payload.type.ClassCache;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.type.PayloadLimits;
import io.cdioutbox.internal.payload.value.Optionals;
import io.cdioutbox.internal.payload.value.Scalar;
import io.cdioutbox.internal.payload.value.Scalars;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a key or an id: the same for equal values on every JVM, and different for different ones. */
final class KeyText {
    /** What {@code Object.toString} leaves in the text of a class that prints such a member. */
    private static final Pattern IDENTITY =
            Pattern.compile("(\\[[BCDFIJSZ]|;|\\.[A-Z][\\w$]{0,200}+)@[0-9a-f]{5,8}(?![\\w.-])");

    private static final ClassValue<List<Field>> COMPONENTS = new ClassCache<>(type -> {
        List<Field> fields = Fields.fieldsOf(type);
        fields.forEach(Field::trySetAccessible);
        return fields;
    });

    /** Two records with the same interface may have equal components, so the text of each begins with its name. */
    private static final ClassValue<String> PREFIX = new ClassCache<>(type -> {
        if (DeclaredType.hierarchy(type).size() == 1) {
            return "";
        }
        String stored = EventTypes.names(type).get(0);
        return stored.equals(type.getName()) ? type.getSimpleName() : stored;
    });

    private KeyText() {}

    static @Nullable String of(@Nullable Object value) {
        return value instanceof String text ? text : of(value, false, 0);
    }

    /** Refuses a declared type if none of its values has a stable text. */
    static void check(DeclaredType type) {
        check(type, new HashSet<>());
    }

    private static void check(DeclaredType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.raw();
        if (raw == Optional.class || List.class.isAssignableFrom(raw) || SortedSet.class.isAssignableFrom(raw)) {
            if (raw == Optional.class || DeclaredType.isJdk(raw)) {
                check(type.argumentOf(raw == Optional.class ? raw : Iterable.class, 0), enclosing);
            }
        } else if (raw.isRecord()) {
            if (enclosing.add(raw)) {
                COMPONENTS.get(raw).forEach(field -> check(type.resolve(field.getGenericType()), enclosing));
                enclosing.remove(raw);
            }
        } else if (raw.isArray() || Set.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
            throw unstable(raw);
        } else if (Scalars.of(raw) == null
                && raw != Object.class
                && !raw.isEnum()
                && !Optionals.EMPTY.containsKey(raw)
                && !Modifier.isAbstract(raw.getModifiers())
                && !hasOwnText(raw)) {
            throw unstable(raw);
        }
    }

    /** Text within a record or list is quoted, so that different values never get the same text. */
    private static @Nullable String of(@Nullable Object value, boolean quoted, int depth) {
        if (value == null) {
            return null;
        }
        if (depth > PayloadLimits.MAX_DEPTH || value.getClass().isArray()) {
            throw unstable(value.getClass());
        }
        if (Optionals.EMPTY.containsKey(value.getClass())) {
            return of(Optionals.contentOf(value), quoted, depth + 1);
        }
        if (value instanceof Record) {
            List<@Nullable Object> components = new ArrayList<>();
            COMPONENTS.get(value.getClass()).forEach(field -> components.add(Fields.get(field, value)));
            String prefix = PREFIX.get(value.getClass());
            return components.size() == 1 && prefix.isEmpty()
                    ? of(components.get(0), quoted, depth + 1)
                    : prefix + composite(components, depth);
        }
        if (value instanceof List || value instanceof SortedSet) {
            return composite((Collection<?>) value, depth);
        }
        String text = simple(value);
        return quoted ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : text;
    }

    private static String composite(Collection<?> parts, int depth) {
        StringJoiner text = new StringJoiner(",", "[", "]");
        for (Object part : parts) {
            text.add(String.valueOf(of(part, true, depth + 1)));
        }
        return text.toString();
    }

    private static String simple(Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        Scalar scalar = Scalars.ofValue(value);
        if (scalar != null) {
            return scalar.text(value);
        }
        String text = value instanceof Collection || value instanceof Map || !hasOwnText(value.getClass())
                ? null
                : value.toString();
        if (text == null || IDENTITY.matcher(text).find()) {
            throw unstable(value.getClass());
        }
        return text;
    }

    private static boolean hasOwnText(Class<?> type) {
        try {
            return CharSequence.class.isAssignableFrom(type)
                    || !DeclaredType.isJdk(type.getMethod("toString").getDeclaringClass());
        } catch (NoSuchMethodException e) {
            return false;
        }
    }

    private static MappingException unstable(Class<?> type) {
        return new MappingException(
                "has a " + type.getTypeName() + ", which has no stable text. Use a string, a number, a UUID,"
                        + " an enum, a record of these, or a class whose toString depends on its value alone.");
    }
}
