package io.cdioutbox.internal.payload.type;

import io.cdioutbox.internal.payload.json.TypeCodec;

import io.cdioutbox.internal.payload.json.JsonOutput;

import jakarta.json.JsonValue;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stored field of a record or class. State lives in fields, so getters and setters can neither hide nor add any.
 *
 * @param name its name in JSON
 * @param index its position among {@link #fieldsOf}
 */
public record Fields(String name, int index, Field field, TypeCodec shape) {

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
                    .map(component -> component.getName())
                    .toList();
            fields.removeIf(field -> !order.contains(field.getName()));
            fields.sort((one, other) -> order.indexOf(one.getName()) - order.indexOf(other.getName()));
        }
        return fields;
    }

    public static List<Field> storedFieldsOf(Class<?> type) {
        return fieldsOf(type).stream().filter(Fields::isStored).toList();
    }

    /** The JSON names of the fields that are left out. Rows from before that was declared still have them. */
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
        List<AnnotatedElement> places = new ArrayList<>(List.of(field));
        DeclaredType.lineage(field.getDeclaringClass()).stream()
                .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()))
                .filter(method -> accesses(method, field))
                .forEach(places::add);
        return places.stream()
                .map(place -> place.getAnnotation(kind))
                .filter(Objects::nonNull)
                .findFirst();
    }

    public static boolean accesses(Method method, Field field) {
        return method.getDeclaringClass().isAssignableFrom(field.getDeclaringClass()) && isNamedAfter(method, field);
    }

    static boolean isNamedAfter(Method method, Field field) {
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

    public void write(@Nullable Object value, JsonOutput out) {
        out.json().writeKey(name);
        try {
            shape.writeNullable(value, out);
        } catch (MappingException e) {
            throw e.in(placeOf(field));
        }
    }

    @Nullable
    public Object read(JsonValue json) {
        try {
            return field.getType().isPrimitive() ? shape.read(json) : shape.readNullable(json);
        } catch (MappingException e) {
            throw e.in(placeOf(field));
        }
    }
}
