package io.cdioutbox.internal.payload.key;

import io.cdioutbox.internal.payload.type.ClassCache;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.MappingException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The field or getter that holds an event's key or id, read as text that is the same on every node. */
public final class EventMember {
    /** For each class, by the annotation's name. */
    private static final ClassValue<Map<String, Optional<AccessibleObject>>> ANNOTATED =
            new ClassCache<>(type -> new ConcurrentHashMap<>());

    private final AccessibleObject member;

    private EventMember(AccessibleObject member) {
        this.member = member;
    }

    /**
     * The member with this annotation, in the class or in any of its supertypes.
     *
     * @throws IllegalArgumentException if there are two, or it has no stable text
     */
    public static Optional<EventMember> annotated(Class<?> type, Class<? extends Annotation> annotation) {
        return ANNOTATED
                .get(type)
                .computeIfAbsent(annotation.getName(), name -> find(type, annotation))
                .map(EventMember::new);
    }

    /**
     * The record component, getter or field with this name.
     *
     * @throws IllegalArgumentException if there is none, or it has no stable text
     */
    public static EventMember named(Class<?> type, String name) {
        List<AccessibleObject> readable =
                membersOf(type).stream().filter(EventMember::isReadable).toList();
        return readable.stream()
                .filter(member ->
                        propertyOf(member).equals(name) || nameOf(member).equals(name))
                .findFirst()
                .map(member -> new EventMember(checked(type, member)))
                .orElseThrow(() -> new IllegalArgumentException(type.getName() + " has no member '" + name
                        + "'. Name one of "
                        + readable.stream()
                                .map(EventMember::propertyOf)
                                .filter(known -> !known.equals("toString") && !known.equals("hashCode"))
                                .distinct()
                                .sorted()
                                .toList()
                        + "."));
    }

    /**
     * The text of a key or an id that was given as a value.
     *
     * @throws IllegalArgumentException if it has no stable text
     */
    public static @Nullable String text(@Nullable Object value) {
        try {
            return KeyText.of(value);
        } catch (MappingException e) {
            throw new IllegalArgumentException("The key or id " + e.getMessage());
        }
    }

    /**
     * The text of the name that was given to {@code replacing} or {@code cancel}.
     *
     * @throws IllegalArgumentException if it is null, or has no stable text
     */
    public static String nameText(@Nullable Object name) {
        String text;
        try {
            text = KeyText.of(name);
        } catch (MappingException e) {
            throw new IllegalArgumentException("The event's name " + e.getMessage());
        }
        if (text == null) {
            throw new IllegalArgumentException(
                    "The event's name is null, so unrelated events would share it. Give the id of what"
                            + " the event is about. If that is a new entity, flush first so that it has one.");
        }
        return text;
    }

    /**
     * The text of this member in an event.
     *
     * @throws IllegalArgumentException if the getter throws, or the value has no stable text
     */
    public @Nullable String textOf(Object event) {
        try {
            return KeyText.of(member instanceof Field field ? field.get(event) : ((Method) member).invoke(event));
        } catch (MappingException e) {
            throw refusal(event.getClass(), member, e);
        } catch (InvocationTargetException | IllegalAccessException e) {
            throw refusal(event.getClass(), member, MappingException.thrownBy("its getter", e));
        }
    }

    private static Optional<AccessibleObject> find(Class<?> type, Class<? extends Annotation> annotation) {
        // A record component marks both its field and its accessor, and an override may repeat an annotation.
        Map<String, AccessibleObject> found = new LinkedHashMap<>();
        for (AccessibleObject member : membersOf(type)) {
            if (member.isAnnotationPresent(annotation)) {
                found.putIfAbsent(propertyOf(member), member);
            }
        }
        if (found.size() > 1) {
            throw new IllegalArgumentException(type.getName() + " has @" + annotation.getSimpleName() + " on "
                    + String.join(" and ", found.keySet().stream().sorted().toList())
                    + ". Keep one, or put it on a getter that returns a record of them.");
        }
        return found.values().stream().findFirst().map(member -> checked(type, member));
    }

    private static AccessibleObject checked(Class<?> type, AccessibleObject member) {
        try {
            if (!isReadable(member) || !member.trySetAccessible()) {
                throw new MappingException("cannot be read from an event. Use an instance field, or a getter.");
            }
            Type declared =
                    member instanceof Field field ? field.getGenericType() : ((Method) member).getGenericReturnType();
            KeyText.check(DeclaredType.of(type).resolve(declared));
        } catch (MappingException e) {
            throw refusal(type, member, e);
        }
        return member;
    }

    private static List<AccessibleObject> membersOf(Class<?> type) {
        List<AccessibleObject> members = new ArrayList<>();
        for (Class<?> owner : DeclaredType.hierarchy(type)) {
            Arrays.stream(owner.getDeclaredMethods())
                    .filter(method -> !method.isSynthetic())
                    .forEach(members::add);
            members.addAll(List.of(owner.getDeclaredFields()));
        }
        return members;
    }

    private static boolean isReadable(AccessibleObject member) {
        return !Modifier.isStatic(((Member) member).getModifiers())
                && (!(member instanceof Method method)
                        || (method.getParameterCount() == 0 && method.getReturnType() != void.class));
    }

    private static String nameOf(AccessibleObject member) {
        return ((Member) member).getName();
    }

    /** A method that is named as a field is, such as a record's {@code isUrgent()}, stands for that field. */
    private static String propertyOf(AccessibleObject member) {
        return member instanceof Method method
                        && Arrays.stream(method.getDeclaringClass().getDeclaredFields())
                                .noneMatch(field -> field.getName().equals(method.getName()))
                ? Fields.propertyOf(method)
                : nameOf(member);
    }

    private static IllegalArgumentException refusal(Class<?> type, AccessibleObject member, MappingException problem) {
        return new IllegalArgumentException(type.getName() + "." + nameOf(member) + " " + problem.getMessage());
    }
}
