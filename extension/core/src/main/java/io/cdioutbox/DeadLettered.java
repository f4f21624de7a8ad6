package io.cdioutbox;

import org.jspecify.annotations.Nullable;

/**
 * A CDI event that the outbox fires in the transaction that creates a {@link DeadLetter}. Observe it with a
 * {@link Durable} handler to compensate. If that handler's event is dead-lettered too, no further one is fired.
 *
 * <p>This record and {@link DeadLetter.Reason} cannot gain members. The event is stored as JSON, and during a rolling
 * deployment an older node would fail every attempt at a member or reason that it does not know. For the payload and
 * other details, call {@code outbox.deadLetters(Filter.all().id(event.id()))}.
 *
 * @param id the {@link Delivery#id()} of the dead letter
 * @param type the {@linkplain EventType#name() stored name} of its event class
 * @param key its key as text, or null if it has none
 * @param exception the class name of its last failure, or null if no attempt failed
 */
public record DeadLettered(
        String id,
        String queue,
        String handler,
        String type,
        @Nullable String key,
        int attempts,
        DeadLetter.Reason reason,
        @Nullable String exception) {}
