package io.cdioutbox.internal.payload;

import io.cdioutbox.internal.payload.json.TypeCodecs;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.MappingException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks at deployment every class that the handlers are known to receive, to report all problems at once. */
final class EventValidator {

    private EventValidator() {}

    /** {@code codecs} is null if the application has its own serializer. */
    static List<EventProblem> problems(
            Set<Type> observedTypes, EventTypes eventTypes, Upcasters upcasters, @Nullable TypeCodecs codecs) {
        Set<EventProblem> problems = new LinkedHashSet<>();
        Set<Class<?>> namedClasses = new LinkedHashSet<>(eventTypes.known());
        namedClasses.addAll(upcasters.types());
        for (Type type : observedTypes.stream()
                .sorted(Comparator.comparing(Type::getTypeName))
                .toList()) {
            DeclaredType observed = DeclaredType.of(type);
            if (DeclaredType.isJdk(observed.raw())) {
                problems.add(EventProblem.in(
                        type,
                        "a durable observer cannot observe Object or a JDK type, since a row"
                                + " could then name any class. Observe a record or an interface of your own."));
                continue;
            }
            namedClasses.add(observed.raw());
            for (Class<?> event : eventTypes.concreteSubtypes(observed.raw())) {
                namedClasses.add(event);
                if (codecs != null) {
                    codecs.problems(observed.narrowTo(event), namedClasses::add)
                            .forEach(problem -> problems.add(EventProblem.in(event, problem)));
                }
            }
        }
        Map<String, Class<?>> owners = new HashMap<>();
        for (Class<?> type : namedClasses) {
            checkNames(type, owners, problem -> problems.add(EventProblem.in(type, problem)));
        }
        return Stream.concat(problems.stream(), upcasters.problems().stream()).toList();
    }

    /** Checks the version and the names of a class. {@code owners} has the names of those checked before. */
    private static void checkNames(Class<?> type, Map<String, Class<?>> owners, Consumer<String> report) {
        int version = EventTypes.version(type);
        if (version < 1) {
            report.accept("@EventType has version " + version + ". Count from 1.");
        }
        if (version > 1 && !type.isEnum() && Modifier.isAbstract(type.getModifiers())) {
            report.accept("@EventType is not inherited, so its version does nothing on an abstract type."
                    + " Put it on the classes that are fired.");
        }
        for (String name : EventTypes.names(type)) {
            Class<?> owner = owners.putIfAbsent(name, type);
            // The modules of an EAR may each have their own copy of a class.
            if (owner != null && !owner.getName().equals(type.getName())) {
                report.accept("the stored name " + MappingException.quote(name) + " also stands for " + owner.getName()
                        + ". Give each @EventType names and aliases of its own.");
            }
            if (name.isBlank() || name.codePoints().anyMatch(Character::isISOControl)) {
                report.accept("the stored name " + MappingException.quote(name)
                        + " is blank or has a control character. Give @EventType a plain name.");
            }
        }
    }
}
