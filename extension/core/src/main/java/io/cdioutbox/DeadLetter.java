package io.cdioutbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that was given up. It is kept until someone replays or discards it, or sets a retention for dead letters.
 *
 * @param event the event
 * @param reason why it was given up
 * @param attempts the attempts made
 * @param deadAt when it was given up
 * @param lastFailure the latest failure, unless it was set aside before any
 */
@ProvidedByOutbox
public record DeadLetter(
        StoredEvent event,
        Reason reason,
        int attempts,
        Instant deadAt,
        @Nullable Failure lastFailure) {

    /** Why an event was given up. */
    public enum Reason {
        /** The handler threw, timed out or took the JVM down. */
        HANDLER_FAILED,
        /** The handler returned, and its transaction did not commit. */
        COMMIT_FAILED,
        /** No class has the stored type's name. */
        UNKNOWN_TYPE,
        /** The stored type is not one that the handler observes. */
        TYPE_NOT_OBSERVED,
        /** The payload does not fit the class. */
        UNREADABLE_PAYLOAD,
        /** An operator took it out of its queue. */
        SET_ASIDE
    }

    /**
     * The dead letters of one handler that have the same reason, the same class of exception and the same messages,
     * those of the exception's causes included. Messages that differ only in words with a digit, such as ids and
     * numbers, count as the same.
     *
     * @param queue the queue's name
     * @param handler the handler's name
     * @param reason why they were given up
     * @param example the failure of one of them; null for those set aside, which are one group whatever they threw.
     *     Where there are more than 1,000 causes, its trace may lack the stack frames.
     * @param count their number
     * @param lastDeadAt when the latest was given up
     * @param id selects exactly these letters with {@link Filter#cause}
     * @param exampleId the {@link StoredEvent#id()} of the letter that the example is from
     * @param messagesVary whether their messages differ in ids or numbers
     */
    @ProvidedByOutbox
    public record Cause(
            String queue,
            String handler,
            Reason reason,
            @Nullable Failure example,
            long count,
            Instant lastDeadAt,
            String id,
            String exampleId,
            boolean messagesVary) {}
}
