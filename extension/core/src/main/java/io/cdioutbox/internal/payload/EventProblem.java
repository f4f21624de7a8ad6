package io.cdioutbox.internal.payload;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * A mistake in an event class or an upcaster, which fails the deployment.
 *
 * @param eventType the event type at fault, or null if an upcaster is at fault
 * @param message the place, the problem and the remedy
 */
public record EventProblem(@Nullable Type eventType, String message) {

    static EventProblem in(Type eventType, String problem) {
        return new EventProblem(eventType, eventType.getTypeName() + ": " + problem);
    }
}
