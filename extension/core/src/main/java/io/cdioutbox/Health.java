package io.cdioutbox;

import java.util.Comparator;
import java.util.List;

/**
 * What an operator should know about the outbox, as one node sees it.
 *
 * <pre>{@code
 * if (outbox.health().finding(Health.Subject.DEAD_LETTERS).count() > 0) { ... }
 * }</pre>
 *
 * @param findings one for each subject, in their order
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
     * @param subject what was looked at
     * @param status how it is
     * @param count the stuck handlers, blocked lanes, orphans, dead letters or stalls; 0 for the other subjects
     * @param detail a sentence for people, whose wording may change
     */
    @ProvidedByOutbox
    public record Finding(Subject subject, Status status, long count, String detail) {}

    /** From best to worst. */
    public enum Status {
        /** Nothing to do. */
        UP,
        /** It could not be found out in time. */
        UNKNOWN,
        /** The outbox works, but something needs attention. */
        DEGRADED,
        /** This part of the outbox does not work. */
        DOWN
    }

    /** What is looked at. The first three and the last concern this node, and the others the whole cluster. */
    public enum Subject {
        /** Whether this node holds its lease, without which it delivers nothing. */
        WORKER,
        /** Whether the outbox's tables can be read. */
        DATABASE,
        /** Calls that have outlived the handler timeout, and have not returned though they were interrupted. */
        STUCK_HANDLERS,
        /** Lanes whose head has failed. */
        BLOCKED_LANES,
        /** Events whose handler no live node has. */
        ORPHANS,
        /** Events that were given up. */
        DEAD_LETTERS,
        /** Whether any node has archived lately, if archival is on. */
        ARCHIVAL,
        /** Whether due events are being delivered. It names the queues that stand still, and what they wait for. */
        PROGRESS
    }
}
