package io.cdioutbox.internal.publish;

import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.payload.EventMember;
import io.cdioutbox.internal.store.Lanes;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where one handler's events go: their queue, their key and their lane. */
public final class Route {

    /** The text of a key. An event may have a key that is null, which differs from having none. */
    record Key(@Nullable String text) {}

    public final DurableObserver observer;
    public final String handler;
    public final String queue;

    private final Ordering declared;
    private final @Nullable EventMember namedKey;

    /** Throws {@link IllegalArgumentException} with the remedy if the handler's key and ordering do not fit its event. */
    public Route(DurableObserver observer) {
        this.observer = observer;
        handler = observer.name();
        queue = observer.queue();
        declared = declaredOrdering(observer);
        String key = observer.durable().key();
        namedKey = key.isEmpty() ? null : EventMember.named(observer.eventClass(), key);
        if (namedKey != null && declared == Ordering.NONE) {
            throw new IllegalArgumentException("it names a key, but ordering = NONE. Remove one of the two.");
        }
        if (namedKey == null && !mayHaveKey(observer.eventClass()) && declared == Ordering.PER_KEY) {
            throw noKey(observer.eventClass());
        }
    }

    /** {@code AUTO} only in a bean's own queue, where each event's class decides. */
    public static Ordering declaredOrdering(DurableObserver observer) {
        Ordering ordering = observer.durable().ordering();
        return ordering == Ordering.AUTO && observer.hasNamedQueue() ? Ordering.FIFO : ordering;
    }

    /** The ordering as other nodes are told of it. */
    public Ordering ordering() {
        return declared == Ordering.AUTO ? Ordering.PER_KEY : declared;
    }

    Optional<Key> keyOf(Object event) {
        return Optional.ofNullable(namedKey)
                .or(() -> EventMember.annotated(event.getClass(), OrderingKey.class))
                .map(member -> new Key(member.textOf(event)));
    }

    long laneOf(Object event, Optional<Key> key) {
        return switch (declared) {
            case FIFO -> Lanes.FIFO;
            case NONE -> Lanes.UNORDERED;
            case PER_KEY ->
                Lanes.ofKey(key.orElseThrow(() -> noKey(event.getClass())).text());
            case AUTO -> key.isPresent() ? Lanes.ofKey(key.get().text()) : Lanes.UNORDERED;
        };
    }

    /** The subtypes of an open abstract type are unknown until they are fired. */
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
