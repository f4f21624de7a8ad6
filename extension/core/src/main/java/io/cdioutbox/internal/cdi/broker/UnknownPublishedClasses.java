package io.cdioutbox.internal.cdi.broker;

import io.cdioutbox.Published;
import io.cdioutbox.internal.payload.type.DeclaredType;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Refuses the events of a {@link Published} class that the deployment did not find, such as one in a server's shared
 * library. No observer can be added for it any more, so its events would never be sent.
 */
final class UnknownPublishedClasses {
    private final Set<Class<?>> known;
    private final Map<Class<?>, Optional<Class<?>>> unknownByEventClass = new ConcurrentHashMap<>();

    UnknownPublishedClasses(Set<Class<?>> known) {
        this.known = Set.copyOf(known);
    }

    /** Why the event must not be fired, if it is of such a class. A received event is not sent anyway. */
    Optional<String> refusalOf(Object event) {
        return unknownByEventClass
                .computeIfAbsent(event.getClass(), this::findUnknown)
                .filter(unused -> !MessageReceiver.isReceiving(event))
                .map(type -> type.getName() + " is @Published, but the outbox did not find it at deployment, so the"
                        + " event would never be sent. Name the class and its destinations in the setting"
                        + " outbox.publish.destinations, or move it to a jar in WEB-INF/lib or in the EAR's lib.");
    }

    private Optional<Class<?>> findUnknown(Class<?> eventClass) {
        return DeclaredType.hierarchy(eventClass).stream()
                .filter(type -> type.isAnnotationPresent(Published.class) && !known.contains(type))
                .findFirst();
    }
}
