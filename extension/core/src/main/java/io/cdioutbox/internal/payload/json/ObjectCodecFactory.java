package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.unstorable;

import io.cdioutbox.internal.payload.json.ObjectCodec.Property;
import io.cdioutbox.internal.payload.type.Constructors;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.IgnoreAnnotations;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.UnstoredState;
import jakarta.json.bind.annotation.JsonbPropertyOrder;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the members and the constructor of a record or class, or the reason why it cannot be stored. */
final class ObjectCodecFactory {

    private ObjectCodecFactory() {}

    static TypeCodec of(DeclaredType type, TypeCodecs codecs) {
        List<Field> fields = Fields.fieldsOf(type.raw());
        checkIsData(type.raw(), fields);
        TypeCodec codec = new ObjectCodec(type.raw(), constructor(type.raw(), fields), members(type, fields, codecs));
        return TypeCodec.Refused.readOnlyIfAny(IgnoreAnnotations.problems(type), codec);
    }

    private static void checkIsData(Class<?> type, List<Field> fields) {
        // The fields of a proxied or woven entity are empty until one of its methods loads them.
        if (fields.stream()
                .map(Field::getName)
                .anyMatch(name -> name.startsWith("$$_hibernate_") || name.startsWith("_persistence_"))) {
            throw unstorable(
                    type,
                    "a JPA proxy or an entity that loads lazily. Put its id, or a record of its values, in the event.");
        }
        if (type.isHidden()
                || type.isSynthetic()
                || type.isAnonymousClass()
                || (type.isMemberClass() && !Modifier.isStatic(type.getModifiers()))
                || fields.stream().anyMatch(field -> field.isSynthetic() && Fields.isStored(field))) {
            throw unstorable(
                    type, "a lambda, a proxy, or an anonymous or inner class. Use a record or a static class.");
        }
        for (Class<?> parent = type; parent != null; parent = parent.getSuperclass()) {
            if (DeclaredType.isJdk(parent)
                    && (parent == type
                            || Arrays.stream(parent.getDeclaredFields())
                                    .anyMatch(field -> !Modifier.isStatic(field.getModifiers())))) {
                throw unstorable(
                        type,
                        "whose state is hidden in " + parent.getName()
                                + ". Store the values that you need from it, or give it a JsonbAdapter.");
            }
        }
        UnstoredState.check(type);
    }

    private static Constructor<?> constructor(Class<?> type, List<Field> fields) {
        Class<?>[] components = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
        Constructor<?> declared = type.isRecord() ? Constructors.find(type, components) : Constructors.find(type);
        if (declared != null) {
            return declared;
        }
        if (type.isRecord()) {
            throw closed(type);
        }
        for (Field field : fields) {
            if (!Fields.isStored(field) && Modifier.isFinal(field.getModifiers())) {
                throw unstorable(
                        type,
                        "whose final transient field " + field.getName() + " would come back empty. Add a"
                                + " constructor without parameters, or a @JsonbCreator, that sets it.");
            }
        }
        Constructor<?> generated = Constructors.forSerialization(type);
        if (generated == null) {
            throw unstorable(type, "which this JVM cannot create. Add a constructor without parameters.");
        }
        return generated;
    }

    private static List<Property> members(DeclaredType type, List<Field> fields, TypeCodecs codecs) {
        List<Property> members = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (Field field : Fields.storedFieldsOf(type.raw())) {
            if (!field.trySetAccessible()) {
                throw closed(type.raw());
            }
            // A field may hide one of a superclass.
            String name = Fields.givenName(field)
                    .orElse(names.contains(field.getName()) ? Fields.placeOf(field) : field.getName());
            if (!names.add(name) || TypeCodec.RESERVED.contains(name)) {
                throw unstorable(
                        type.raw(), "in which the JSON name '" + name + "' is taken. Rename " + field.getName() + ".");
            }
            DeclaredType declared = type.resolve(field.getGenericType());
            TypeCodec codec = Fields.annotation(field, JsonbTypeAdapter.class)
                    .<TypeCodec>map(adapter -> new LazyCodec(() -> AdapterCodec.of(declared, adapter, codecs)))
                    .orElseGet(() -> codecs.forMember(declared));
            members.add(new Property(name, fields.indexOf(field), field, codec));
        }
        JsonbPropertyOrder order = type.raw().getAnnotation(JsonbPropertyOrder.class);
        if (order != null) {
            List<String> first = List.of(order.value());
            members.sort(
                    Comparator.comparing(member -> first.indexOf(member.field().getName()), Integer::compareUnsigned));
        }
        return List.copyOf(members);
    }

    private static MappingException closed(Class<?> type) {
        return unstorable(type, "whose module does not open its package. Open it, or give the class a JsonbAdapter.");
    }
}
