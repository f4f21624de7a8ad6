package io.cdioutbox.internal.payload.type;

import io.cdioutbox.internal.payload.UnreadableEvent;

import io.cdioutbox.internal.payload.EventProblem;

import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.EventType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stored names and the classes that they stand for. It uses only what every node knows from its start, never what has
 * been fired since, and it initialises no class.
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

    /** The classes that a value of this type is known to have: its own, its sealed permits, and the annotated. */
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

    /** The subtype of the observed class that has this stored name. */
    public Class<?> resolve(String name, Class<?> observed) {
        Class<?> type = concreteSubtypes(observed).stream()
                .filter(subtype -> names(subtype).contains(name))
                .findFirst()
                .or(() -> known.stream()
                        .filter(other -> names(other).contains(name))
                        .findFirst())
                .orElseGet(() -> load(name, observed));
        if (!observed.isAssignableFrom(type) || DeclaredType.isJdk(observed)) {
            throw new UnreadableEvent(
                    Reason.TYPE_NOT_OBSERVED,
                    true,
                    "The stored type " + MappingException.quote(name) + " is not a " + observed.getName()
                            + ", which the handler observes.");
        }
        return type;
    }

    private static Class<?> load(String name, Class<?> observed) {
        try {
            return Class.forName(name, false, observed.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            throw new UnreadableEvent(
                    Reason.UNKNOWN_TYPE,
                    false,
                    "No " + observed.getName() + " has the stored type " + MappingException.quote(name)
                            + ". Deploy the version that has it, or add the name to the aliases of its @EventType.");
        }
    }

    /** What is wrong with the names and versions of these classes. */
    public static List<EventProblem> problems(Collection<Class<?>> types) {
        List<EventProblem> problems = new ArrayList<>();
        Map<String, Class<?>> owners = new HashMap<>();
        for (Class<?> type : types) {
            if (version(type) < 1) {
                problems.add(EventProblem.in(type, " @EventType has version " + version(type) + ". Count from 1."));
            }
            if (version(type) > 1 && !type.isEnum() && Modifier.isAbstract(type.getModifiers())) {
                problems.add(EventProblem.in(type, " @EventType is not inherited, so its version does nothing on an abstract type."
                        + " Put it on the classes that are fired."));
            }
            for (String name : names(type)) {
                Class<?> owner = owners.putIfAbsent(name, type);
                // The modules of an EAR may each have their own copy of a class.
                if (owner != null && !owner.getName().equals(type.getName())) {
                    problems.add(EventProblem.in(type, " the stored name " + MappingException.quote(name) + " also stands for "
                            + owner.getName() + ". Give each @EventType names and aliases of its own."));
                }
                if (name.isBlank() || name.codePoints().anyMatch(Character::isISOControl)) {
                    problems.add(EventProblem.in(type, " the stored name " + MappingException.quote(name)
                            + " is blank or has a control character. Give @EventType a plain name."));
                }
            }
        }
        return problems;
    }
}
