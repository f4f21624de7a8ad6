package io.cdioutbox.internal.payload;

import io.cdioutbox.internal.payload.json.TypeCodecs;

import io.cdioutbox.internal.payload.json.TypeCodec;

import io.cdioutbox.internal.payload.json.ObjectCodec;

import io.cdioutbox.internal.payload.type.Fields;

import io.cdioutbox.internal.payload.json.PolymorphicCodec;

import io.cdioutbox.internal.payload.type.EventTypes;

import io.cdioutbox.internal.payload.type.DeclaredType;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One walk at deployment over every class that the handlers are known to receive, to find all problems at once. */
final class EventValidator {
    private record Visit(Class<?> event, String place, TypeCodec shape) {}

    private final Set<EventProblem> problems = new LinkedHashSet<>();
    private final Set<Class<?>> namedClasses = new LinkedHashSet<>();
    private final Set<Visit> visited = new HashSet<>();

    private EventValidator() {}

    /** Shapes are null where the application has its own serializer. */
    static List<EventProblem> of(
            Set<Type> observedTypes, EventTypes eventTypes, Upcasters upcasters, @Nullable TypeCodecs shapes) {
        EventValidator survey = new EventValidator();
        survey.namedClasses.addAll(eventTypes.known());
        survey.namedClasses.addAll(upcasters.types());
        observedTypes.stream()
                .sorted(Comparator.comparing(Type::getTypeName))
                .forEach(observed -> survey.observed(observed, eventTypes, shapes));
        List<EventProblem> problems = new ArrayList<>(survey.problems);
        problems.addAll(EventTypes.problems(survey.namedClasses));
        problems.addAll(upcasters.problems());
        return problems;
    }

    private void observed(Type type, EventTypes eventTypes, @Nullable TypeCodecs shapes) {
        DeclaredType observed = DeclaredType.of(type);
        if (DeclaredType.isJdk(observed.raw())) {
            problems.add(EventProblem.in(type, "a durable observer cannot observe Object or a JDK type, since a row"
                    + " could then name any class. Observe a record or an interface of your own."));
            return;
        }
        namedClasses.add(observed.raw());
        for (Class<?> event : eventTypes.concreteSubtypes(observed.raw())) {
            namedClasses.add(event);
            if (shapes != null) {
                visit("it", event, shapes.exact(observed.narrowTo(event)));
            }
        }
    }

    private void visit(String place, Class<?> event, TypeCodec shape) {
        if (!visited.add(new Visit(event, place, shape))) {
            return;
        }
        if (shape instanceof TypeCodec.Refused refused) {
            problems.add(EventProblem.in(event, place + " " + refused.problem()));
        } else if (shape instanceof TypeCodec.ReadOnly readOnly) {
            readOnly.problems().forEach(problem -> problems.add(EventProblem.in(event, place + " " + problem)));
        } else if (shape instanceof ObjectCodec object) {
            for (Fields member : object.members()) {
                visit( Fields.placeOf(member.field()), event, member.shape());
            }
        } else if (shape instanceof PolymorphicCodec hierarchy) {
            namedClasses.addAll(hierarchy.classes());
        }
        shape.parts().forEach(part -> visit(place, event, part));
    }
}
