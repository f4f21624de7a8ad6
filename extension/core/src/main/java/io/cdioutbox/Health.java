package io.cdioutbox;

import java.util.Comparator;
import java.util.List;

/**
 * The outbox's health report, as one node sees it. In a report on several stores, the counts are added up and the
 * details name the stores. Only the default store can make a subject of such a report {@link Status#DOWN}.
 *
 * <pre>{@code
 * if (outbox.health().finding(Health.Subject.DEAD_LETTERS).count() > 0) { ... }
 * }</pre>
 *
 * @param findings one for each {@link Subject}, in the order of that enum
 */
@ProvidedByOutbox
public record Health(List<Finding> findings) {

    /** The worst status of any finding. */
    public Status status() {
        return findings.stream()
                .map(Finding::status)
                .max(Comparator.naturalOrder())
                .orElse(Status.UP);
    }

    /** The finding on one subject. */
    public Finding finding(Subject subject) {
        return findings.stream()
                .filter(finding -> finding.subject() == subject)
                .findFirst()
                .orElseThrow();
    }

    /**
     * The state of one subject.
     *
     * @param count the number of stuck handlers, blocked lanes, orphans, dead letters or stalls; 0 for other subjects
     * @param detail a sentence for people to read, whose wording may change
     */
    @ProvidedByOutbox
    public record Finding(Subject subject, Status status, long count, String detail) {}

    /** How well something works, from best to worst. */
    public enum Status {
        /** Nothing needs attention. */
        UP,
        /** The check did not finish in time. */
        UNKNOWN,
        /** The outbox works, but something needs attention. */
        DEGRADED,
        /** This part of the outbox does not work. */
        DOWN
    }

    /** What a finding is about. A later release may add more, so give a {@code switch} a default branch. */
    public enum Subject {
        /** Whether this node holds its lease. Without the lease it delivers nothing. */
        WORKER,
        /** Whether this node can read the outbox's tables. */
        DATABASE,
        /** Handler calls on this node that timed out and were interrupted, but have not returned. */
        STUCK_HANDLERS,
        /** Lanes in the whole cluster whose first event has failed. */
        BLOCKED_LANES,
        /** Events whose handler no running node has. */
        ORPHANS,
        /** Dead letters in the whole cluster. */
        DEAD_LETTERS,
        /** Whether any node has archived recently, if archival is on. */
        ARCHIVAL,
        /**
         * Whether due events are delivered, of those that this node or no node owns. It names the stalled queues,
         * those that the brake slows because all of their calls fail, and those whose unordered events keep failing.
         */
        PROGRESS
    }
}
