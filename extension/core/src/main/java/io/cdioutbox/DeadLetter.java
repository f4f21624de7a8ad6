package io.cdioutbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that the outbox no longer tries to deliver. It stays in the database until you replay or discard it through
 * {@link Outbox#deadLetters}, or until {@code outbox.dead-letter.retention} ends if that is set.
 *
 * @param deadAt when it became a dead letter
 * @param lastFailure null if the event was set aside before any attempt failed
 */
@ProvidedByOutbox
public record DeadLetter(
        StoredEvent event,
        Reason reason,
        int attempts,
        Instant deadAt,
        @Nullable Failure lastFailure) {

    /** Why an event became a dead letter. */
    public enum Reason {
        /** The handler threw, timed out or crashed the JVM. */
        HANDLER_FAILED,
        /** The handler returned, but its transaction did not commit. */
        COMMIT_FAILED,
        /** No event class has the stored type's name. If you renamed the class, add {@link EventType#aliases()}. */
        UNKNOWN_TYPE,
        /** The stored type is not one that the handler observes. */
        TYPE_NOT_OBSERVED,
        /** The payload cannot be read as the event's class. If you changed the class, add an {@link Upcaster}. */
        UNREADABLE_PAYLOAD,
        /** Someone called {@link Outbox.Waiting#setAside()}, or used the dashboard to do so. */
        SET_ASIDE
    }

    /**
     * A group of one handler's dead letters that have the same reason, exception class and messages. The messages of
     * the exception's causes count too. Words that contain a digit, such as ids, are ignored in the comparison.
     *
     * @param example the failure of one of the dead letters. It is null for those set aside, which form one group
     *     whatever they threw. If there are more than 1,000 groups, its trace may lack the stack frames.
     * @param lastDeadAt when the latest of them became a dead letter
     * @param id pass it to {@link Filter#cause} to select exactly this group
     * @param exampleId the {@link StoredEvent#id()} of the dead letter that the example is from
     * @param messagesVary whether the messages differ in ids or numbers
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
