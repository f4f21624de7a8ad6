package io.cdioutbox.internal.aggregate;

import java.util.List;

/** Shows the test kit the events that an entity holds. They stay there, and are fired when it is saved. */
public final class UnsavedEvents {
    private UnsavedEvents() {}

    public static List<Object> of(Object entity) {
        if (!EventsField.isAggregate(entity.getClass())) {
            throw new IllegalArgumentException(entity.getClass().getName()
                    + " raises no events. Pass an entity that extends AggregateRoot or implements Aggregate.");
        }
        return EventsField.peek(entity).stream()
                .filter(raised -> !raised.isCommitted())
                .map(raised -> eventOf(raised, entity))
                .toList();
    }

    private static Object eventOf(RaisedEvent raised, Object entity) {
        try {
            return raised.eventOf(entity);
        } catch (RuntimeException e) {
            throw new IllegalStateException(
                    entity.getClass().getName() + " raised a function that fails before the entity is saved. If it"
                            + " needs the generated id, set one, or save the entity and ask the kit what was fired.",
                    e);
        }
    }
}
