package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.unstorable;

import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.IgnoreAnnotations;
import io.cdioutbox.internal.payload.value.Scalars;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbAnnotation;
import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbNillable;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbPropertyOrder;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.annotation.JsonbTypeDeserializer;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import jakarta.json.bind.annotation.JsonbTypeSerializer;
import jakarta.json.bind.config.BinaryDataStrategy;
import jakarta.json.bind.config.PropertyVisibilityStrategy;
import jakarta.json.bind.serializer.JsonbDeserializer;
import jakarta.json.bind.serializer.JsonbSerializer;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the application's JSON-B annotations and {@code JsonbConfig}. The codecs themselves support names, order,
 * transient members and adapters. A class with any other customization is mapped by JSON-B.
 */
final class JsonbCustomizations {
    private final JsonbConfig given;
    private final JsonText text;
    private final Jsonb jsonb;

    JsonbCustomizations(@Nullable JsonbConfig userConfig, JsonText text) {
        this.given = userConfig == null ? new JsonbConfig() : userConfig;
        this.text = text;
        JsonbConfig config = new JsonbConfig()
                .withNullValues(true)
                .withBinaryDataStrategy(BinaryDataStrategy.BASE_64)
                .withPropertyVisibilityStrategy(new StoredFields());
        for (String registered : List.of(JsonbConfig.ADAPTERS, JsonbConfig.SERIALIZERS, JsonbConfig.DESERIALIZERS)) {
            given.getProperty(registered).ifPresent(value -> config.setProperty(registered, value));
        }
        jsonb = JsonbBuilder.newBuilder()
                .withProvider(text.provider())
                .withConfig(config)
                .build();
    }

    /**
     * The codec of a type that has an adapter, a serializer or {@code @JsonbTypeInfo}, or null. It serves subtypes too.
     */
    @Nullable
    TypeCodec custom(DeclaredType type, TypeCodecs codecs) {
        Class<?> raw = type.raw();
        Optional<JsonbTypeAdapter> annotated = inherited(raw, JsonbTypeAdapter.class);
        if (annotated.isPresent() && !needsInjection(annotated.get())) {
            return AdapterCodec.of(type, annotated.get(), codecs);
        }
        if (annotated.isPresent() || hasSerializer(type)) {
            return new JsonbCodec(type, true, Set.of(), jsonb, text);
        }
        Optional<Object> adapter = registered(JsonbConfig.ADAPTERS, JsonbAdapter.class, type);
        if (adapter.isPresent()) {
            return AdapterCodec.of(type, (JsonbAdapter<?, ?>) adapter.get(), codecs);
        }
        return inherited(raw, JsonbTypeInfo.class).isPresent() ? leftToJsonb(type) : null;
    }

    private boolean hasSerializer(DeclaredType type) {
        return inherited(type.raw(), JsonbTypeSerializer.class).isPresent()
                || inherited(type.raw(), JsonbTypeDeserializer.class).isPresent()
                || registered(JsonbConfig.SERIALIZERS, JsonbSerializer.class, type)
                        .isPresent()
                || registered(JsonbConfig.DESERIALIZERS, JsonbDeserializer.class, type)
                        .isPresent();
    }

    /** Whether the application's own code decides what is stored of the type. */
    private boolean isCustom(DeclaredType type) {
        return hasSerializer(type)
                || inherited(type.raw(), JsonbTypeAdapter.class).isPresent()
                || registered(JsonbConfig.ADAPTERS, JsonbAdapter.class, type).isPresent();
    }

    private static boolean isCustom(Field field) {
        return Fields.annotation(field, JsonbTypeAdapter.class).isPresent()
                || Fields.annotation(field, JsonbTypeSerializer.class).isPresent();
    }

    /** Whether a class has annotations that only JSON-B supports. */
    static boolean needsJsonb(Class<?> type) {
        List<Field> fields = Fields.fieldsOf(type);
        boolean needed = DeclaredType.hierarchy(type).stream()
                .flatMap(JsonbCustomizations::elementsOf)
                .anyMatch(element -> jsonbAnnotations(element)
                        .anyMatch(annotation -> !fitsCodecs(annotation, element, type, fields)));
        if (needed && isUnsupportedByJsonb(type)) {
            throw unstorable(
                    type,
                    "a record with annotations that only JSON-B can follow. Make it public, with one"
                            + " constructor or a @JsonbCreator; or use a JsonbAdapter.");
        }
        return needed;
    }

    /** JSON-B stores no version for nested objects, so an old version would be read as the current one. */
    TypeCodec leftToJsonb(DeclaredType type) {
        for (Class<?> inner : nested(type, field -> true, any -> true).keySet()) {
            if (EventTypes.version(inner) > 1) {
                throw unstorable(
                        type.raw(),
                        "which JSON-B writes, so the upcasters of " + inner.getName()
                                + " within it would not run. Nest a class without a version there, and give the new version"
                                + " to the outer class.");
            }
        }
        Map<Class<?>, DeclaredType> byFields = nested(type, field -> !isCustom(field), inner -> !isCustom(inner));
        byFields.put(type.raw(), type);
        Set<String> leftOut =
                byFields.keySet().stream().flatMap(Fields::leftOutOf).collect(Collectors.toSet());
        return TypeCodec.Refused.readOnlyIfAny(
                byFields.values().stream()
                        .flatMap(inner -> IgnoreAnnotations.problems(inner).stream())
                        .toList(),
                new JsonbCodec(type, false, leftOut, jsonb, text));
    }

    /** The types within a type at any depth, reached only through fields and types that match the predicates. */
    private static Map<Class<?>, DeclaredType> nested(
            DeclaredType type, Predicate<Field> fields, Predicate<DeclaredType> types) {
        Map<Class<?>, DeclaredType> found = new LinkedHashMap<>();
        Queue<DeclaredType> owners = new ArrayDeque<>(List.of(type));
        while (!owners.isEmpty()) {
            partsOf(owners.remove(), fields).filter(types).forEach(inner -> {
                if (found.putIfAbsent(inner.raw(), inner) == null) {
                    owners.add(inner);
                }
            });
        }
        return found;
    }

    private static Stream<DeclaredType> partsOf(DeclaredType owner, Predicate<Field> fields) {
        Stream<Type> members =
                Fields.storedFieldsOf(owner.raw()).stream().filter(fields).map(Field::getGenericType);
        Stream<Type> subtypes = Stream.ofNullable(owner.raw().getAnnotation(JsonbTypeInfo.class))
                .flatMap(info -> Arrays.stream(info.value()))
                .<Type>map(JsonbSubtype::type)
                .filter(subtype -> subtype != owner.raw());
        return Stream.concat(members, subtypes)
                .flatMap(written -> owner.resolve(written).withArguments());
    }

    private static boolean isUnsupportedByJsonb(Class<?> type) {
        boolean hasCreator = type.getDeclaredConstructors().length == 1
                || elementsOf(type).anyMatch(part -> part.isAnnotationPresent(JsonbCreator.class));
        return type.isRecord() && !(Modifier.isPublic(type.getModifiers()) && hasCreator);
    }

    void close() {
        try {
            jsonb.close();
        } catch (Exception e) {
            System.getLogger(JsonbCustomizations.class.getName())
                    .log(System.Logger.Level.DEBUG, "JSON-B did not close", e);
        }
    }

    private static boolean fitsCodecs(Annotation annotation, AnnotatedElement on, Class<?> type, List<Field> fields) {
        if (annotation instanceof JsonbTransient
                || annotation instanceof JsonbNillable
                || annotation instanceof JsonbPropertyOrder) {
            return true;
        }
        if (annotation instanceof JsonbCreator) {
            return type.isRecord();
        }
        boolean onMember = on instanceof Field
                || (on instanceof Method method && fields.stream().anyMatch(field -> Fields.accesses(method, field)));
        return onMember
                && (annotation instanceof JsonbProperty
                        || (annotation instanceof JsonbTypeAdapter adapter && !needsInjection(adapter)));
    }

    /** JSON-B gets such an adapter from CDI. */
    private static boolean needsInjection(JsonbTypeAdapter adapter) {
        return DeclaredType.hierarchy(adapter.value()).stream()
                .flatMap(JsonbCustomizations::elementsOf)
                .flatMap(element -> Arrays.stream(element.getDeclaredAnnotations()))
                .map(annotation -> annotation.annotationType().getPackageName())
                .anyMatch(List.of("jakarta.inject", "jakarta.persistence", "jakarta.ejb")::contains);
    }

    /** The adapter, serializer or deserializer that was registered for the type, or for its nearest supertype. */
    private Optional<Object> registered(String property, Class<?> kind, DeclaredType type) {
        Function<Object, DeclaredType> target =
                each -> DeclaredType.of(each.getClass()).argumentOf(kind, 0);
        return given.getProperty(property).stream()
                .flatMap(registered -> Arrays.stream((Object[]) registered))
                .filter(each -> covers(target.apply(each), type))
                .max(Comparator.comparingInt(
                        each -> DeclaredType.hierarchy(target.apply(each).raw()).size()));
    }

    private static boolean covers(DeclaredType target, DeclaredType type) {
        List<DeclaredType> arguments = target.raw().isArray() ? List.of() : target.arguments();
        return target.raw() != Object.class
                && target.raw().isAssignableFrom(Scalars.boxed(type.raw()))
                && IntStream.range(0, arguments.size())
                        .allMatch(i -> arguments.get(i).equals(DeclaredType.OBJECT)
                                || arguments.get(i).equals(type.argumentOf(target.raw(), i)));
    }

    private static <A extends Annotation> Optional<A> inherited(Class<?> type, Class<A> kind) {
        return DeclaredType.hierarchy(type).stream()
                .flatMap(parent -> Stream.ofNullable(parent.getAnnotation(kind)))
                .findFirst();
    }

    private static Stream<AnnotatedElement> elementsOf(Class<?> type) {
        return Stream.<AnnotatedElement[]>of(
                        new AnnotatedElement[] {type},
                        Stream.ofNullable(type.getPackage()).toArray(AnnotatedElement[]::new),
                        type.getDeclaredFields(),
                        type.getDeclaredMethods(),
                        type.getDeclaredConstructors())
                .flatMap(Arrays::stream);
    }

    private static Stream<Annotation> jsonbAnnotations(AnnotatedElement element) {
        return Arrays.stream(element.getDeclaredAnnotations())
                .filter(annotation -> annotation.annotationType().isAnnotationPresent(JsonbAnnotation.class)
                        || annotation.annotationType().getPackage().equals(JsonbAnnotation.class.getPackage()));
    }

    /** Makes JSON-B store what the codecs store: every field, and a method only if it is annotated. */
    private static final class StoredFields implements PropertyVisibilityStrategy {
        @Override
        public boolean isVisible(Field field) {
            return !field.isSynthetic() && !DeclaredType.isJdk(field.getDeclaringClass());
        }

        @Override
        public boolean isVisible(Method method) {
            return jsonbAnnotations(method).findAny().isPresent();
        }
    }
}
