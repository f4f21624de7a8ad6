package io.cdioutbox.internal.cdi;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.cdi.validation.ObserverChecks;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.payload.EventMember;
import io.cdioutbox.internal.publish.Route;
import io.cdioutbox.internal.settings.Setting;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.store.Envelope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The application's handlers taken together: their names and queues, checked against each other, and their settings. */
public final class Catalog {
    private final Map<DurableObserver, Route> routes = new LinkedHashMap<>();
    private final Map<String, DurableObserver> byName = new HashMap<>();
    private final Map<String, List<DurableObserver>> byQueue;
    private final List<String> problems = new ArrayList<>();

    Catalog(List<DurableObserver> observers) {
        byQueue = observers.stream().collect(groupingBy(DurableObserver::queue, TreeMap::new, toList()));
        observers.forEach(this::add);
        observers.forEach(
                observer -> observer.namesBeforeEventWasRenamed().forEach(name -> byName.putIfAbsent(name, observer)));
        byQueue.forEach(this::checkAgreement);
    }

    private void add(DurableObserver observer) {
        problems.addAll(ObserverChecks.problemsOf(observer));
        checkName(observer, "queue", observer.queue());
        Stream.concat(Stream.of(observer.name()), Stream.of(observer.durable().aliases()))
                .forEach(name -> {
                    checkName(observer, "name", name);
                    DurableObserver other = byName.putIfAbsent(name, observer);
                    if (other != null && other != observer) {
                        problems.add(observer + ": the name \"" + name + "\" is also that of " + other
                                + ". Give each a name and aliases of its own, with @Durable(name = ...).");
                    }
                });
        try {
            routes.put(observer, new Route(observer));
            EventMember.annotated(observer.eventClass(), EventId.class);
        } catch (IllegalArgumentException e) {
            problems.add(observer + ": " + e.getMessage());
        }
    }

    private void checkName(DurableObserver observer, String member, String name) {
        if (name.isBlank()
                || !name.equals(name.strip())
                || name.length() > Envelope.MAX_NAME_LENGTH
                || name.chars().anyMatch(Character::isISOControl)) {
            problems.add(observer + ": \"" + name + "\" cannot be stored as a " + member + ". Give one of 1 to "
                    + Envelope.MAX_NAME_LENGTH + " characters, with no control character and no space at either end.");
        }
    }

    private void checkAgreement(String queue, List<DurableObserver> members) {
        if (members.stream().anyMatch(DurableObserver::hasNamedQueue)) {
            requireSame(queue, "ordering", members, Route::declaredOrdering);
        }
        requireSame(
                queue,
                "concurrency",
                members.stream()
                        .filter(member -> member.durable().concurrency() > 0)
                        .toList(),
                member -> member.durable().concurrency());
    }

    private void requireSame(
            String queue, String what, List<DurableObserver> members, Function<DurableObserver, Object> value) {
        if (members.stream().map(value).distinct().count() > 1) {
            problems.add("Queue \"" + queue + "\": its handlers differ in " + what + ": "
                    + members.stream()
                            .map(member -> member + " has " + value.apply(member))
                            .collect(joining(", "))
                    + ". Give them all the same, or different queues.");
        }
    }

    List<String> problems() {
        return problems;
    }

    Set<String> queues() {
        return byQueue.keySet();
    }

    public Route route(DurableObserver observer) {
        return Optional.ofNullable(routes.get(observer)).orElseThrow();
    }

    public Optional<Route> named(String nameOrAlias) {
        return Optional.ofNullable(byName.get(nameOrAlias)).map(this::route);
    }

    /** The handlers as the relay runs them. A queue's settings win over the annotation, which wins over the rest. */
    List<Handler> handlers(Settings settings, Function<DurableObserver, HandlerInvoker> recipients) {
        return routes.values().stream()
                .map(route -> handler(route, new Resolved(settings, route.queue), recipients.apply(route.observer)))
                .toList();
    }

    private Handler handler(Route route, Resolved settings, HandlerInvoker invoker) {
        Durable durable = route.observer.durable();
        int concurrency = byQueue.getOrDefault(route.queue, List.of()).stream()
                .mapToInt(member -> member.durable().concurrency())
                .max()
                .orElse(0);
        Optional<Integer> maxAttempts = settings.chosen(Setting.MAX_ATTEMPTS, durable.maxAttempts());
        return new Handler(
                route.handler,
                byName.entrySet().stream()
                        .filter(name -> name.getValue() == route.observer)
                        .map(Map.Entry::getKey)
                        .collect(Collectors.toUnmodifiableSet()),
                route.queue,
                route.ordering(),
                durable.transactional(),
                route.observer.takesBatches(),
                settings.get(Setting.CONCURRENCY, concurrency),
                settings.get(Setting.BATCH_SIZE, durable.batchSize()),
                new RetryPolicy(
                        maxAttempts.orElse(RetryPolicy.ENDLESS),
                        settings.get(Setting.MAX_ATTEMPTS, durable.maxAttempts()),
                        settings.get(Setting.INITIAL_DELAY),
                        settings.get(Setting.MAX_DELAY)),
                settings.get(Setting.HANDLER_TIMEOUT),
                invoker);
    }

    /** The settings as one queue sees them. An annotation's member that was left out is 0. */
    private record Resolved(Settings settings, String queue) {

        <T> T get(Setting<T> setting) {
            return settings.find(setting, queue).orElseGet(() -> settings.get(setting));
        }

        int get(Setting<Integer> setting, int annotated) {
            return chosen(setting, annotated).orElseGet(() -> settings.get(setting));
        }

        Optional<Integer> chosen(Setting<Integer> setting, int annotated) {
            return settings.find(setting, queue).or(() -> Optional.of(annotated).filter(value -> value > 0));
        }
    }
}
