package io.cdioutbox.internal.payload.type;

import jakarta.json.bind.annotation.JsonbProperty;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects the annotations that exclude a member in other libraries, such as {@code @JsonIgnore}. The member may be a
 * secret, or the handler may need it, so the outbox makes the application decide. Annotations are matched by simple
 * name, which needs no dependency and survives shading.
 */
public final class IgnoreAnnotations {

    private IgnoreAnnotations() {}

    /** A problem for each member that would be stored in spite of such an annotation. */
    public static List<String> problems(DeclaredType owner) {
        List<String> problems = new ArrayList<>();
        for (Field field : Fields.storedFieldsOf(owner.raw())) {
            Stream<Annotation> onType = classesIn(owner, field)
                    .flatMap(IgnoreAnnotations::onClass)
                    .filter(annotation ->
                            nameOf(annotation).equals("JsonIgnoreType") && !is(annotation, "value", "false"));
            report(field, Stream.concat(hiding(owner.raw(), field), onType), problems);
            // On a member, a list of names applies to the members of its value.
            List<Annotation> onMember = onMember(owner.raw(), field).toList();
            classesIn(owner, field).forEach(inner -> Fields.storedFieldsOf(inner)
                    .forEach(nested -> report(
                            nested, onMember.stream().filter(list -> hidesByName(list, inner, nested)), problems)));
        }
        return problems;
    }

    public static boolean leaveOut(Class<?> owner, Field field) {
        return hiding(owner, field).findAny().isPresent();
    }

    private static void report(Field field, Stream<Annotation> hiding, List<String> problems) {
        Optional<Annotation> first = hiding.findFirst();
        if (first.isPresent() && Fields.annotation(field, JsonbProperty.class).isEmpty()) {
            problems.add("holds " + Fields.placeOf(field) + ", which @" + nameOf(first.get())
                    + " leaves out elsewhere, but not in the outbox. Mark that member @JsonbTransient to leave it"
                    + " out, or @JsonbProperty to store it.");
        }
    }

    private static Stream<Annotation> hiding(Class<?> owner, Field field) {
        return Stream.concat(
                onMember(owner, field).filter(IgnoreAnnotations::hidesMember),
                onClass(owner).filter(list -> hidesByName(list, owner, field)));
    }

    private static boolean hidesMember(Annotation annotation) {
        return switch (nameOf(annotation)) {
            case "JsonIgnore", "Transient" -> !is(annotation, "value", "false");
            case "XmlTransient", "JohnzonIgnore", "XStreamOmitField", "AvroIgnore", "BsonIgnore" -> true;
            case "JsonProperty" -> is(annotation, "access", "WRITE_ONLY");
            case "Expose", "JSONField" -> is(annotation, "serialize", "false");
            case "Json" -> is(annotation, "ignore", "true");
            default -> false;
        };
    }

    private static boolean hidesByName(Annotation list, Class<?> owner, Field field) {
        return switch (nameOf(list)) {
            case "JsonIgnoreProperties" -> names(list, owner, field) && !is(list, "allowGetters", "true");
            case "JsonIncludeProperties" -> !names(list, owner, field);
            default -> false;
        };
    }

    /** Whether the list has the field's own name, or the one that Jackson gives it. */
    private static boolean names(Annotation list, Class<?> owner, Field field) {
        Stream<String> renamed = onMember(owner, field)
                .filter(annotation -> nameOf(annotation).equals("JsonProperty"))
                .map(annotation -> String.valueOf(element(annotation, "value")));
        return element(list, "value") instanceof String[] names
                && Stream.concat(Stream.of(field.getName()), renamed).anyMatch(List.of(names)::contains);
    }

    private static Stream<Class<?>> classesIn(DeclaredType owner, Field field) {
        return owner.resolve(field.getGenericType()).withArguments().<Class<?>>map(DeclaredType::raw);
    }

    /** The annotations on the field and on its accessors, which a subclass may declare too. */
    private static Stream<Annotation> onMember(Class<?> owner, Field field) {
        return Fields.withAccessors(owner, field).flatMap(IgnoreAnnotations::on);
    }

    private static Stream<Annotation> onClass(Class<?> type) {
        return DeclaredType.hierarchy(type).stream().flatMap(IgnoreAnnotations::on);
    }

    /** The annotations on an element, and the annotations on those, since an application may bundle several in one. */
    private static Stream<Annotation> on(AnnotatedElement element) {
        return Arrays.stream(element.getDeclaredAnnotations())
                .flatMap(annotation -> Stream.concat(
                        Stream.of(annotation),
                        Arrays.stream(annotation.annotationType().getDeclaredAnnotations())));
    }

    private static String nameOf(Annotation annotation) {
        return annotation.annotationType().getSimpleName();
    }

    private static boolean is(Annotation annotation, String element, String value) {
        return String.valueOf(element(annotation, element)).equals(value);
    }

    private static @Nullable Object element(Annotation annotation, String name) {
        try {
            return annotation.annotationType().getMethod(name).invoke(annotation);
        } catch (ReflectiveOperationException absentInThisLibrary) {
            return null;
        }
    }
}
