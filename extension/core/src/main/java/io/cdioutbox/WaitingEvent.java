package io.cdioutbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that has not been delivered yet, from {@link Outbox#waiting}.
 *
 * @param attempts the number of failed attempts so far
 * @param dueAt the earliest time of its next attempt, or null if it has neither failed nor been delayed
 * @param lastFailure null if no attempt has failed
 * @param named whether it was fired with {@link Outbox.Firing#replacing}, so that {@link Outbox#cancel} can remove it
 */
@ProvidedByOutbox
public record WaitingEvent(
        StoredEvent event,
        State state,
        int attempts,
        @Nullable Instant dueAt,
        @Nullable Failure lastFailure,
        boolean named) {

    /** What an event waits for. The first that applies is its state. */
    public enum State {
        /** No running node has its handler. */
        ORPHANED,
        /** It has failed, and will be tried again. */
        RETRYING,
        /** The time given to {@link Outbox.Firing#notBefore} has not come, or {@link RetryLater#thisEvent} holds it. */
        DELAYED,
        /** It waits for its turn, or its first attempt is running. */
        READY
    }
}
