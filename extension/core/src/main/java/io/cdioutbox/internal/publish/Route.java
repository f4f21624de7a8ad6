package io.cdioutbox.internal.publish;

import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.internal.payload.key.EventMember;
import io.cdioutbox.internal.store.Lanes;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where one handler's events go: their queue, their key and their lane. */
public final class Route {
    /** The text of a key. An event may have a key that is null, which differs from having none. */
    record Key(@Nullable String text) {}

    final String handler;
    final String queue;
    final Type eventType;
    final Class<?> eventClass;
    private final Ordering ordering;
    private final @Nullable EventMember namedKey;

    /**
     * Throws {@link IllegalArgumentException} with the remedy if the key and the ordering do not fit the event.
     *
     * @param ordering {@code AUTO} if each event's class decides
     * @param key the name of the member that holds the key, or empty for the one with {@link OrderingKey}
     */
    public Route(String handler, String queue, Type eventType, Class<?> eventClass, Ordering ordering, String key) {
        this.handler = handler;
        this.queue = queue;
        this.eventType = eventType;
        this.eventClass = eventClass;
        this.ordering = ordering;
        namedKey = key.isEmpty() ? null : EventMember.named(eventClass, key);
        if (namedKey != null && ordering == Ordering.NONE) {
            throw new IllegalArgumentException("it names a key, but ordering = NONE. Remove one of the two.");
        }
        if (namedKey == null && !mayHaveKey(eventClass) && ordering == Ordering.PER_KEY) {
            throw noKey(eventClass);
        }
    }

    boolean namesKeyOf(Object event) {
        return namedKey != null && eventClass.isInstance(event);
    }

    Optional<Key> keyOf(Object event) {
        return Optional.ofNullable(namedKey)
                .or(() -> EventMember.annotated(event.getClass(), OrderingKey.class))
                .map(member -> new Key(member.textOf(event)));
    }

    long laneOf(Object event, Optional<Key> key) {
        return switch (ordering) {
            case FIFO -> Lanes.FIFO;
            case NONE -> Lanes.UNORDERED;
            case PER_KEY ->
                Lanes.ofKey(key.orElseThrow(() -> noKey(event.getClass())).text());
            case AUTO -> key.isPresent() ? Lanes.ofKey(key.get().text()) : Lanes.UNORDERED;
        };
    }

    /** An abstract type that is not sealed may have subtypes with a key, which are unknown until they are fired. */
    private static boolean mayHaveKey(Class<?> type) {
        if (EventMember.annotated(type, OrderingKey.class).isPresent()) {
            return true;
        }
        return Modifier.isAbstract(type.getModifiers())
                && (!type.isSealed()
                        || Arrays.stream(type.getPermittedSubclasses()).allMatch(Route::mayHaveKey));
    }

    private static IllegalArgumentException noKey(Class<?> type) {
        return new IllegalArgumentException("ordering = PER_KEY, but " + type.getSimpleName()
                + " has no key. Put @OrderingKey on one of its members, or name one with @Durable(key = ...).");
    }
}
