package io.cdioutbox.internal.payload.type;

import io.cdioutbox.EventType;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Maps stored names to classes. It uses only the classes that every node knows when it starts, never those that were
 * fired later. It initializes no class.
 */
public final class EventTypes {
    private final List<Class<?>> known;

    public EventTypes(Set<Class<?>> known) {
        this.known = known.stream().sorted(Comparator.comparing(Class::getName)).toList();
    }

    /** The stored name, then the aliases and the class's name. */
    public static List<String> names(Class<?> type) {
        EventType annotation = type.getAnnotation(EventType.class);
        Set<String> names = new LinkedHashSet<>();
        if (annotation != null) {
            names.add(annotation.name().isEmpty() ? type.getName() : annotation.name());
            names.addAll(List.of(annotation.aliases()));
        }
        names.add(type.getName());
        return List.copyOf(names);
    }

    public static int version(Class<?> type) {
        EventType annotation = type.getAnnotation(EventType.class);
        return annotation == null ? 1 : annotation.version();
    }

    public List<Class<?>> known() {
        return known;
    }

    /**
     * The concrete classes among the type itself, its permitted subclasses and its subtypes with {@code @EventType}.
     */
    public Set<Class<?>> concreteSubtypes(Class<?> type) {
        Set<Class<?>> found = new LinkedHashSet<>();
        collect(type, found);
        known.stream().filter(type::isAssignableFrom).forEach(subtype -> collect(subtype, found));
        return found;
    }

    private static void collect(Class<?> type, Set<Class<?>> found) {
        if (type.isEnum() || type.isArray() || !Modifier.isAbstract(type.getModifiers())) {
            found.add(type);
        }
        if (type.isSealed() && !type.isEnum()) {
            for (Class<?> permitted : type.getPermittedSubclasses()) {
                collect(permitted, found);
            }
        }
    }

    /** The class with this stored name, or null. A subtype of the observed class is preferred, but not guaranteed. */
    public @Nullable Class<?> find(String name, Class<?> observed) {
        Set<Class<?>> candidates = concreteSubtypes(observed);
        candidates.addAll(known);
        for (Class<?> type : candidates) {
            if (names(type).contains(name)) {
                return type;
            }
        }
        try {
            return Class.forName(name, false, observed.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            return null;
        }
    }
}
