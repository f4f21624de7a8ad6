package io.cdioutbox.internal.cdi.broker;

import static io.cdioutbox.internal.settings.CoreSettings.DESTINATIONS;
import static io.cdioutbox.internal.settings.CoreSettings.REDIRECTS;

import io.cdioutbox.Published;
import io.cdioutbox.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which classes are published where. For each class, the setting wins over the annotation. */
final class PublishedClasses {
    private static final String NOWHERE = "none";

    private final Map<Class<?>, Set<Destination>> destinations = new LinkedHashMap<>();
    private final Map<Destination, Destination> redirects = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    PublishedClasses(Collection<Class<?>> annotated, Settings settings, List<ClassLoader> modules) {
        settings.find(DESTINATIONS).orElse(Map.of()).forEach((name, texts) -> load(name, modules)
                .ifPresentOrElse(
                        type -> add(type, texts, DESTINATIONS.key()),
                        () -> problems.add(DESTINATIONS + ": the application has no class " + name
                                + ". Give its full name, and write a nested class as com.shop.Orders$Placed.")));
        annotated.stream()
                .filter(type -> !destinations.containsKey(type))
                .sorted(Comparator.comparing(Class::getName))
                .forEach(type ->
                        add(type, List.of(type.getAnnotation(Published.class).to()), type.getName() + ": @Published"));
        settings.find(REDIRECTS).orElse(Map.of()).forEach((from, targets) -> targets.forEach(to -> redirect(from, to)));
    }

    /** The former destinations whose waiting events go to this one. */
    List<Destination> formerOf(Destination destination) {
        return redirects.keySet().stream()
                .filter(former -> destination.equals(redirects.get(former)))
                .toList();
    }

    /** It also has the classes that are published nowhere. */
    Map<Class<?>, Set<Destination>> destinations() {
        return destinations;
    }

    List<String> problems() {
        return problems;
    }

    private void add(Class<?> type, List<String> texts, String place) {
        var own = new LinkedHashSet<Destination>();
        if (texts.isEmpty()) {
            problems.add(place + " has no destination. Give one, as in to = \"kafka:orders\".");
        } else if (!texts.stream().allMatch(NOWHERE::equalsIgnoreCase)) {
            for (String text : texts) {
                try {
                    own.add(Destination.parse(text));
                } catch (IllegalArgumentException e) {
                    problems.add(place + ": " + e.getMessage());
                }
            }
        }
        destinations.forEach((other, others) -> own.stream()
                .filter(destination -> others.contains(destination) && overlap(type, other))
                .forEach(destination -> problems.add(type.getName() + " and " + other.getName()
                        + " are both published to " + destination
                        + ", so an event of both types would be sent twice. Publish only one of them there.")));
        destinations.put(type, own);
    }

    private void redirect(String from, String to) {
        try {
            Destination former = Destination.parse(from);
            Destination current = Destination.parse(to);
            if (destinations.values().stream().noneMatch(used -> used.contains(current))) {
                problems.add(REDIRECTS.key() + ": no class is published to " + current
                        + ". Write the former destination first, and then the current one.");
            } else if (redirects.put(former, current) != null) {
                problems.add(REDIRECTS.key() + ": it names " + former + " twice. Keep one of the pairs.");
            }
        } catch (IllegalArgumentException e) {
            problems.add(REDIRECTS.key() + ": " + e.getMessage());
        }
    }

    private static boolean overlap(Class<?> one, Class<?> other) {
        return withSubtypes(one).anyMatch(other::isAssignableFrom)
                || withSubtypes(other).anyMatch(one::isAssignableFrom);
    }

    private static Stream<Class<?>> withSubtypes(Class<?> type) {
        Stream<Class<?>> permitted = type.isSealed() ? Stream.of(type.getPermittedSubclasses()) : Stream.empty();
        return Stream.concat(Stream.of(type), permitted.flatMap(PublishedClasses::withSubtypes));
    }

    private static Optional<Class<?>> load(String name, List<ClassLoader> modules) {
        for (ClassLoader module : modules) {
            try {
                return Optional.of(Class.forName(name, false, module));
            } catch (ClassNotFoundException | NoClassDefFoundError e) {
                // Another module may have it.
            }
        }
        return Optional.empty();
    }
}
