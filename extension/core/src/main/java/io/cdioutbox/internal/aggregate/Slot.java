package io.cdioutbox.internal.aggregate;

import io.cdioutbox.RaisedEvents;
import java.util.TreeSet;

/** Serialized entities contain the class name {@code Slot$Held} and the names of its fields, so none may change. */
interface Slot {

    /** The value of an {@link EventsField}. It records its owner, because EclipseLink copies the field into clones. */
    final class Held implements RaisedEvents {
        private static final long serialVersionUID = 1L;

        @SuppressWarnings("serial") // It is serialized only as a part of its owner.
        final Object owner;

        final TreeSet<RaisedEvent> events = new TreeSet<>();

        Held(Object owner) {
            this.owner = owner;
        }
    }
}
