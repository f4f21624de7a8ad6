package io.cdioutbox.internal.aggregate;

import io.cdioutbox.AggregateListener;
import io.cdioutbox.RaisedEvents;
import io.cdioutbox.internal.aggregate.Slot.Held;
import jakarta.persistence.EntityListeners;
import jakarta.persistence.ExcludeSuperclassListeners;
import jakarta.persistence.Transient;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The field in which the entities of one class hold their raised events. It is null while they have none. Changes are
 * synchronized, because after a timeout the transaction manager's thread returns the events to their entities.
 */
final class EventsField {
    private static final ClassValue<Optional<EventsField>> FIELDS = new ClassValue<>() {
        @Override
        protected Optional<EventsField> computeValue(Class<?> type) {
            return hierarchy(type)
                    .flatMap(declaring -> Arrays.stream(declaring.getDeclaredFields()))
                    .filter(EventsField::holdsEvents)
                    .findFirst()
                    .map(field -> new EventsField(field, hasListener(type)));
        }
    };

    private final Field field;
    private final boolean hasListener;

    private EventsField(Field field, boolean hasListener) {
        this.field = field;
        this.hasListener = hasListener;
        field.setAccessible(true);
    }

    /** Adds an event, or a supplier or function of one, to an entity. */
    static void raise(Object entity, Object event) {
        Class<?> type = entity.getClass();
        EventsField eventsField = FIELDS.get(type)
                .orElseThrow(() -> new IllegalStateException(type.getName()
                        + " has nowhere to hold its events. Add the field: @Transient private RaisedEvents raised;"));
        if (!eventsField.hasListener) {
            throw new IllegalStateException(type.getName() + " would be saved without its events."
                    + " Put @EntityListeners(AggregateListener.class) on it.");
        }
        eventsField.add(entity, List.of(new RaisedEvent(event)));
    }

    static boolean isAggregate(Class<?> type) {
        return FIELDS.get(type).isPresent();
    }

    static boolean hasEvents(Object entity) {
        EventsField eventsField = FIELDS.get(entity.getClass()).orElse(null);
        return eventsField != null && eventsField.held(entity) != null;
    }

    /** Empties an entity, and returns its events in the order raised. */
    static Collection<RaisedEvent> take(Object entity) {
        return hasEvents(entity) ? of(entity).remove(entity) : List.of();
    }

    /** An entity's events in the order raised. It keeps them. */
    static List<RaisedEvent> peek(Object entity) {
        EventsField eventsField = of(entity);
        synchronized (eventsField) {
            Held held = eventsField.held(entity);
            return held == null ? List.of() : List.copyOf(held.events);
        }
    }

    static void addAll(Object aggregate, Collection<RaisedEvent> events) {
        if (!events.isEmpty()) {
            of(aggregate).add(aggregate, events);
        }
    }

    private static EventsField of(Object aggregate) {
        return FIELDS.get(aggregate.getClass()).orElseThrow();
    }

    private synchronized void add(Object entity, Collection<RaisedEvent> events) {
        Held held = held(entity);
        if (held == null) {
            held = new Held(entity);
            write(entity, held);
        }
        held.events.addAll(events);
    }

    private synchronized Collection<RaisedEvent> remove(Object entity) {
        Held held = held(entity);
        write(entity, null);
        return held == null ? List.of() : held.events;
    }

    private @Nullable Held held(Object entity) {
        try {
            return field.get(entity) instanceof Held held && held.owner == entity ? held : null;
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private void write(Object entity, @Nullable Held held) {
        try {
            field.set(entity, held);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static boolean holdsEvents(Field field) {
        int modifiers = field.getModifiers();
        return field.getType() == RaisedEvents.class
                && !Modifier.isStatic(modifiers)
                && (Modifier.isTransient(modifiers) || field.isAnnotationPresent(Transient.class));
    }

    private static boolean hasListener(Class<?> entity) {
        for (Class<?> type : hierarchy(entity).toList()) {
            EntityListeners listeners = type.getDeclaredAnnotation(EntityListeners.class);
            if (listeners != null
                    && Arrays.stream(listeners.value()).anyMatch(AggregateListener.class::isAssignableFrom)) {
                return true;
            }
            if (type.isAnnotationPresent(ExcludeSuperclassListeners.class)) {
                break;
            }
        }
        return false;
    }

    private static Stream<Class<?>> hierarchy(Class<?> type) {
        return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
    }
}
