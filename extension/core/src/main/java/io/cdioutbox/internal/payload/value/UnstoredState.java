package io.cdioutbox.internal.payload.value;

import static io.cdioutbox.internal.payload.type.MappingException.unstorable;

import io.cdioutbox.internal.payload.type.ClassCache;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.IgnoreAnnotations;
import jakarta.json.bind.annotation.JsonbTransient;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects objects that their stored fields do not fully describe: those with state in transient fields, and constants
 * that are compared by identity.
 */
public final class UnstoredState {
    private static final Set<String> SERIALIZATION_METHODS = Set.of("writeObject", "writeExternal", "writeReplace");

    private static final ClassValue<Boolean> HAS_EQUALS = new ClassCache<>(type -> Arrays.stream(type.getMethods())
            .anyMatch(method -> method.getName().equals("equals")
                    && Arrays.equals(method.getParameterTypes(), new Class<?>[] {Object.class})
                    && method.getDeclaringClass() != Object.class));

    /**
     * The fields with the keyword {@code transient} alone. It often means only that the class serializes them itself.
     */
    private static final ClassValue<List<Field>> TRANSIENT_FIELDS =
            new ClassCache<>(type -> Fields.fieldsOf(type).stream()
                    .filter(field -> Modifier.isTransient(field.getModifiers())
                            && Fields.annotation(field, JsonbTransient.class).isEmpty()
                            && !IgnoreAnnotations.leaveOut(type, field))
                    .toList());

    /** The static fields that may hold an instance: the class's own, its supertypes', and those of a holder class. */
    private static final ClassValue<List<Field>> CONSTANTS = new ClassCache<>(type -> {
        if (type.isRecord()) {
            return List.of();
        }
        boolean controlsInstances = Arrays.stream(type.getDeclaredConstructors())
                .allMatch(constructor -> constructor.isSynthetic() || Modifier.isPrivate(constructor.getModifiers()));
        return Stream.concat(
                        DeclaredType.hierarchy(type).stream(),
                        controlsInstances ? Arrays.stream(type.getNestMembers()) : Stream.empty())
                .distinct()
                .flatMap(holder -> Arrays.stream(holder.getDeclaredFields()))
                .filter(field -> Modifier.isStatic(field.getModifiers())
                        && !DeclaredType.isJdk(field.getType())
                        && field.getType().isAssignableFrom(type)
                        && field.trySetAccessible())
                .toList();
    });

    private UnstoredState() {}

    static boolean hasEquals(Class<?> type) {
        return HAS_EQUALS.get(type);
    }

    public static List<Field> transientFields(Class<?> type) {
        return TRANSIENT_FIELDS.get(type);
    }

    /** Refuses a class of which no instance can be stored. */
    public static void check(Class<?> type) {
        List<Field> unstored = transientFields(type);
        if (!unstored.isEmpty() && declaresAny(type, SERIALIZATION_METHODS)) {
            throw unstorable(
                    type,
                    "which keeps state in the transient field "
                            + unstored.get(0).getName()
                            + " and serializes it by itself. Store the values that you need from it, or give it a"
                            + " JsonbAdapter; or mark the field @JsonbTransient if it may be lost.");
        }
        if (!hasEquals(type) && singleton(type) == null && declaresAny(type, Set.of("readResolve"))) {
            throw unstorable(
                    type,
                    "which has readResolve and no equals, so a copy would pass for another object. Make it an enum, or"
                            + " give it equals or a JsonbAdapter.");
        }
    }

    /** The field with the one instance of a class that has no state, as a Kotlin or Scala {@code object} has. */
    public static @Nullable Field singleton(Class<?> type) {
        List<Field> own = CONSTANTS.get(type).stream()
                .filter(field -> field.getType() == type && Modifier.isFinal(field.getModifiers()))
                .toList();
        return own.size() == 1 && Fields.fieldsOf(type).isEmpty() ? own.get(0) : null;
    }

    /** Whether {@link #needsEquals} can be true for an instance of the class. */
    public static boolean mayNeedEquals(Class<?> type) {
        return mayCountTransientFields(type) || !CONSTANTS.get(type).isEmpty();
    }

    /** Whether a copy must also be checked with {@code equals}, because equal stored fields are not enough. */
    public static boolean needsEquals(Object value) {
        return mayCountTransientFields(value.getClass()) || isConstant(value);
    }

    @SuppressWarnings("ReferenceEquality")
    public static boolean isConstant(Object value) {
        for (Field field : CONSTANTS.get(value.getClass())) {
            if (Fields.get(field, null) == value) {
                return true;
            }
        }
        return false;
    }

    /** If {@code equals} throws, it has read a field that the copy lacks. */
    public static boolean areEqual(Object value, Object copy) {
        try {
            return value.equals(copy);
        } catch (RuntimeException e) {
            return false;
        }
    }

    private static boolean mayCountTransientFields(Class<?> type) {
        return !transientFields(type).isEmpty() && hasEquals(type);
    }

    private static boolean declaresAny(Class<?> type, Set<String> methods) {
        return DeclaredType.methodsOf(type).map(Method::getName).anyMatch(methods::contains);
    }
}
