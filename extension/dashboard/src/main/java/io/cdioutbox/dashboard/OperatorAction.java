package io.cdioutbox.dashboard;

import io.cdioutbox.StoreId;
import java.time.Instant;
import java.util.Map;

/**
 * A CDI event for an audit trail: someone changed something through the dashboard. It is fired in the transaction of
 * the change, so both commit or neither does: an observer that throws undoes the change, and a durable one cannot. A
 * change to many events commits in parts, and fires one for each.
 *
 * <pre>{@code
 * void audit(@Observes OperatorAction action) {
 *     em.persist(new AuditEntry(action.user(), action.kind(), action.count()));
 * }
 * }</pre>
 *
 * @param user the name that the server knows the operator by
 * @param kind what was done
 * @param target the filter, by the names of the JSON API, such as {@code id} or {@code queue}; empty for all. A change outside the default store also has
 *     {@code store} or {@code tenant} here. A cancel or an erasure has the entry {@code action}, and an erasure has
 *     {@code ***} in place of its key or its payload's text.
 * @param count the events that this transaction changed, or 1 for a queue or a cancel
 * @param at when the change was made
 */
public record OperatorAction(String user, Kind kind, Map<String, String> target, long count, Instant at) {

    /** The store in which the change was made. The event is fired into it. */
    public StoreId store() {
        // A component of its own would make the stored event unreadable for the nodes of an older release.
        return StoreParameter.find(target).orElse(StoreId.DEFAULT);
    }

    /** What an operator can do. */
    public enum Kind {
        /** Made waiting events due at once. */
        RETRY,
        /** Turned waiting events into dead letters. */
        SET_ASIDE,
        /** Put dead letters back into their queues. */
        REPLAY,
        /** Deleted dead letters or, if the target has an {@code action}, cancelled or erased events. */
        DISCARD,
        /** Paused a queue. */
        PAUSE,
        /** Resumed a paused queue. */
        RESUME
    }
}
