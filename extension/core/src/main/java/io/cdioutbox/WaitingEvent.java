package io.cdioutbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that has yet to be delivered.
 *
 * @param event the event
 * @param state what it waits for
 * @param attempts the failed attempts so far
 * @param dueAt when it may next run, if it is retrying or delayed
 * @param lastFailure the latest failure, if there was one
 */
@ProvidedByOutbox
public record WaitingEvent(
        StoredEvent event,
        State state,
        int attempts,
        @Nullable Instant dueAt,
        @Nullable Failure lastFailure) {

    /** What an event waits for. The first that applies is its state. */
    public enum State {
        /** A node that has its handler. */
        ORPHANED,
        /** Its next attempt. */
        RETRYING,
        /** The time given to {@link Outbox.Firing#notBefore}. */
        DELAYED,
        /** Its turn. */
        READY
    }
}
