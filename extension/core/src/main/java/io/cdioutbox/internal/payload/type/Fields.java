package io.cdioutbox.internal.payload.type;

import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which fields of a class are stored. State lives in fields, so getters and setters can neither hide nor add any. */
public final class Fields {
    private static final ClassValue<List<Field>> STORED = new ClassCache<>(
            type -> fieldsOf(type).stream().filter(Fields::isStored).toList());

    private Fields() {}

    /** The instance fields that are not the JDK's: a superclass's first, and a record's in its constructor's order. */
    public static List<Field> fieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; owner != null && !DeclaredType.isJdk(owner); owner = owner.getSuperclass()) {
            fields.addAll(
                    0,
                    Arrays.stream(owner.getDeclaredFields())
                            .filter(field -> !Modifier.isStatic(field.getModifiers()))
                            .toList());
        }
        if (type.isRecord()) {
            List<String> order = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
            fields.removeIf(field -> !order.contains(field.getName()));
            fields.sort(Comparator.comparingInt(field -> order.indexOf(field.getName())));
        }
        return fields;
    }

    public static List<Field> storedFieldsOf(Class<?> type) {
        return STORED.get(type);
    }

    /** The JSON names of the fields that are not stored. Rows that were written while they were stored contain them. */
    public static Stream<String> leftOutOf(Class<?> type) {
        return fieldsOf(type).stream().filter(field -> !isStored(field)).map(field -> givenName(field)
                .orElse(field.getName()));
    }

    public static Optional<String> givenName(Field field) {
        return annotation(field, JsonbProperty.class).map(JsonbProperty::value).filter(given -> !given.isEmpty());
    }

    public static boolean isStored(Field field) {
        return !Modifier.isTransient(field.getModifiers())
                && annotation(field, JsonbTransient.class).isEmpty();
    }

    /** An annotation on the field, or on its getter or setter, which an interface may declare. */
    public static <A extends Annotation> Optional<A> annotation(Field field, Class<A> kind) {
        return withAccessors(field.getDeclaringClass(), field)
                .flatMap(element -> Stream.ofNullable(element.getAnnotation(kind)))
                .findFirst();
    }

    /** The field, then the methods named after it in {@code owner} and its supertypes. */
    static Stream<AnnotatedElement> withAccessors(Class<?> owner, Field field) {
        return Stream.concat(
                Stream.of(field), DeclaredType.methodsOf(owner).filter(method -> isNamedAfter(method, field)));
    }

    public static boolean accesses(Method method, Field field) {
        return method.getDeclaringClass().isAssignableFrom(field.getDeclaringClass()) && isNamedAfter(method, field);
    }

    private static boolean isNamedAfter(Method method, Field field) {
        return method.getName().equals(field.getName()) || propertyOf(method).equals(field.getName());
    }

    /** The name of a method without its get, is or set. */
    public static String propertyOf(Method method) {
        String name = method.getName();
        int start = name.startsWith("is") ? 2 : name.startsWith("get") || name.startsWith("set") ? 3 : 0;
        return start > 0 && name.length() > start && Character.isUpperCase(name.charAt(start))
                ? Character.toLowerCase(name.charAt(start)) + name.substring(start + 1)
                : name;
    }

    public static String placeOf(Field field) {
        return field.getDeclaringClass().getSimpleName() + "." + field.getName();
    }

    public static @Nullable Object get(Field field, @Nullable Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw MappingException.thrownBy("reflection", e);
        }
    }

    public static void set(Field field, Object owner, @Nullable Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw MappingException.thrownBy("reflection", e);
        }
    }
}
