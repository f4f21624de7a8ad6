package io.cdioutbox.internal.cdi.validation;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.store.Envelope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Finds the names that cannot be stored or are used twice, and the queues whose handlers contradict each other. */
final class NameAndQueueChecks {
    private final Map<String, DeclaredHandler> byName = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    private NameAndQueueChecks() {}

    static List<String> problemsOf(List<DeclaredHandler> observers) {
        var checks = new NameAndQueueChecks();
        observers.forEach(checks::checkNames);
        observers.stream()
                .collect(groupingBy(DeclaredHandler::queue, TreeMap::new, toList()))
                .forEach(checks::checkQueue);
        return checks.problems;
    }

    private void checkNames(DeclaredHandler observer) {
        checkText(observer, "queue", observer.queue());
        for (String name : observer.declaredNames()) {
            checkText(observer, "name", name);
            DeclaredHandler other = byName.putIfAbsent(name, observer);
            if (other != null && other != observer) {
                problems.add(observer + ": the name \"" + name + "\" is also that of " + other
                        + ". Give each a name and aliases of its own, with @Durable(name = ...).");
            }
        }
    }

    private void checkText(DeclaredHandler observer, String member, String name) {
        if (name.isBlank()
                || !name.equals(name.strip())
                || name.length() > Envelope.MAX_NAME_LENGTH
                || name.chars().anyMatch(Character::isISOControl)) {
            problems.add(observer + ": \"" + name + "\" cannot be stored as a " + member + ". Give one of 1 to "
                    + Envelope.MAX_NAME_LENGTH + " characters, with no control character and no space at either end.");
        }
    }

    private void checkQueue(String queue, List<DeclaredHandler> members) {
        if (members.stream().anyMatch(DeclaredHandler::hasNamedQueue)) {
            requireSame(queue, "ordering", members, DeclaredHandler::ordering);
            requireSame(queue, "store", members, member -> member.store()
                    .map(StoreId::name)
                    .orElse("none"));
        }
        List<DeclaredHandler> limited = members.stream()
                .filter(member -> member.durable().concurrency() > 0)
                .toList();
        requireSame(queue, "concurrency", limited, member -> member.durable().concurrency());
        List<DeclaredHandler> rated =
                members.stream().filter(member -> member.interval().isPresent()).toList();
        // 60/m and 1/s are the same rate.
        if (rated.stream().map(DeclaredHandler::interval).distinct().count() > 1) {
            requireSame(queue, "rate", rated, member -> member.durable().rate());
        }
    }

    private void requireSame(
            String queue, String what, List<DeclaredHandler> members, Function<DeclaredHandler, Object> value) {
        if (members.stream().map(value).distinct().count() > 1) {
            problems.add("Queue \"" + queue + "\": its handlers differ in " + what + ": "
                    + members.stream()
                            .map(member -> member + " has " + value.apply(member))
                            .collect(joining(", "))
                    + ". Give them all the same, or different queues.");
        }
    }
}
