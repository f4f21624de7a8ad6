package io.cdioutbox.internal.cdi.broker;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.cdioutbox.Delivery;
import io.cdioutbox.EventId;
import io.cdioutbox.Published;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.validation.ModuleChecks;
import io.cdioutbox.internal.classpath.ClassScanner;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.observer.ReplacementObserver;
import io.cdioutbox.internal.payload.key.EventMember;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.spi.Broker;
import io.cdioutbox.spi.BrokerAddOn;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** An application's published classes, with their handlers and their brokers. It does not change once it is built. */
public final class Publications {
    private static final System.Logger LOG = System.getLogger(Publications.class.getName());
    private static final int GUARD_PRIORITY = -2_000_000;
    private static final Set<String> OWN_SCHEMES = Set.of("kafka", "jms");

    private final List<DestinationHandler> handlers = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final Map<String, Broker> brokers = new ConcurrentHashMap<>();
    private final CloudEvents cloudEvents;
    private final Optional<UnknownPublishedClasses> unknown;

    /** Adds the classes and their handlers to {@code discovery}. It connects to no broker. */
    public Publications(Discovery discovery, Settings settings, List<ClassLoader> modules, Class<?> extension) {
        cloudEvents = new CloudEvents(settings);
        var published = new PublishedClasses(discovery.publishedClasses(), settings, modules);
        problems.addAll(published.problems());
        published.destinations().forEach((type, destinations) -> {
            discovery.addPublishedClass(type);
            destinations.forEach(to ->
                    handlers.add(new DestinationHandler(type, to, published.formerOf(to), extension, this::send)));
        });
        unknown = addOns(settings).findAny().map(unused -> new UnknownPublishedClasses(discovery.publishedClasses()));
        handlers.forEach(discovery::addHandler);
        handlers.forEach(this::checkKeyAndId);
        handlers.stream()
                .collect(groupingBy(handler -> handler.destination().scheme(), TreeMap::new, toList()))
                .forEach((scheme, members) -> createBroker(scheme, members, settings));
    }

    /**
     * Finds the annotated classes that CDI may not show, since events often have a jar without beans to themselves. An
     * application with no broker's jar is spared the scan.
     */
    public static List<Class<?>> scan(List<ClassLoader> modules, Settings settings) {
        if (addOns(settings).findAny().isEmpty()) {
            return List.of();
        }
        try (var scanner = new ClassScanner(List.of(Published.class))) {
            scanner.readModules(modules, ModuleChecks::seesThisJar);
            return scanner.classes(List.of()).stream()
                    .filter(type -> type.isAnnotationPresent(Published.class))
                    .toList();
        }
    }

    private static Stream<BrokerAddOn> addOns(Settings settings) {
        return settings.addOns().stream().filter(BrokerAddOn.class::isInstance).map(BrokerAddOn.class::cast);
    }

    private void checkKeyAndId(DestinationHandler handler) {
        try {
            handler.route();
            EventMember.annotated(handler.eventClass(), EventId.class);
        } catch (IllegalArgumentException e) {
            problems.add(handler + ": " + e.getMessage());
        }
    }

    private void createBroker(String scheme, List<DestinationHandler> members, Settings settings) {
        BrokerAddOn addOn = addOns(settings)
                .filter(found -> found.scheme().equals(scheme))
                .findFirst()
                .orElse(null);
        if (addOn == null) {
            String remedy = OWN_SCHEMES.contains(scheme)
                    ? "Add the jar cdi-outbox-" + scheme + '.'
                    : "Begin the destination with kafka: or jms:, or add the jar that supplies it.";
            members.forEach(handler -> problems.add(handler + ": no add-on sends to " + scheme + ". " + remedy));
            return;
        }
        Set<String> names =
                members.stream().map(handler -> handler.destination().name()).collect(toSet());
        try {
            brokers.put(scheme, addOn.create(settings, names));
        } catch (IllegalArgumentException e) {
            problems.add(e.getMessage() + " (The classes for this broker: " + members + ".)");
        }
    }

    private void send(Destination destination, List<Delivery> deliveries) throws Exception {
        requireNonNull(brokers.get(destination.scheme()))
                .send(
                        destination.name(),
                        deliveries.stream().map(cloudEvents::messageOf).toList());
    }

    public List<DestinationHandler> handlers() {
        return List.copyOf(handlers);
    }

    /**
     * Makes the observer of all events that refuses those of an unknown published class. An application with no broker's jar
     * is spared it.
     */
    public Optional<ObserverMethod<Object>> guard(Class<?> extension, Runnable rollBack) {
        return unknown.map(classes -> new ReplacementObserver<Object>(
                extension, Set.of(), Object.class, GUARD_PRIORITY, fired -> classes.refusalOf(fired.getEvent())
                        .ifPresent(refusal -> {
                            rollBack.run();
                            throw new IllegalStateException(refusal);
                        })));
    }

    public static boolean isGuard(ObserverMethod<?> observer) {
        return observer.getPriority() == GUARD_PRIORITY && observer.getObservedType() == Object.class;
    }

    /** What fails the deployment. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    public void close() {
        brokers.forEach((scheme, broker) -> {
            try {
                broker.close();
            } catch (Exception e) {
                LOG.log(WARNING, "The connection to " + scheme + " could not be closed:" + Causes.forLog(e));
            }
        });
    }
}
