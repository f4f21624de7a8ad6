package io.cdioutbox.internal.health;

import static io.cdioutbox.Health.Status.DEGRADED;
import static io.cdioutbox.Health.Status.DOWN;
import static io.cdioutbox.Health.Status.UNKNOWN;
import static io.cdioutbox.Health.Status.UP;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.Health.Finding;
import io.cdioutbox.Health.Subject;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.health.CachedQuery.Reading;
import io.cdioutbox.internal.history.ArchivalStatus;
import io.cdioutbox.internal.relay.NodeStatus;
import io.cdioutbox.internal.store.RowStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Turns facts into the finding for each subject. A detail never quotes an exception, since health is often served
 * without a login.
 */
final class Findings {
    static final Finding ARCHIVAL_OFF = new Finding(Subject.ARCHIVAL, UP, 0, "Off.");

    private static final int NAMES_SHOWN = 5;
    private static final String NO_STALL = "No stall.";

    private Findings() {}

    static Finding worker(NodeStatus node) {
        if (!node.worker()) {
            return new Finding(Subject.WORKER, UP, 0, "Off: this node only fires.");
        }
        if (node.suspended()) {
            return new Finding(Subject.WORKER, DEGRADED, 0, "The server is suspended, so this node delivers nothing.");
        }
        if (node.active() && node.atCeiling()) {
            return new Finding(
                    Subject.WORKER,
                    DEGRADED,
                    0,
                    "At the ceiling: slow calls hold twice outbox.concurrency slots, and other queues wait.");
        }
        return node.active()
                ? new Finding(Subject.WORKER, UP, 0, "Running.")
                : new Finding(Subject.WORKER, DOWN, 0, "This node holds no lease, and delivers nothing.");
    }

    /**
     * A pool that handlers have emptied looks like an outage. So while handlers run, the database is never reported as
     * down.
     */
    static Finding database(Reading<?> reading, Duration timeout, boolean handlersAreRunning) {
        boolean silent = reading.unanswered().compareTo(timeout) > 0;
        if (!silent && reading.failure().isEmpty()) {
            return reading.value().isPresent()
                    ? new Finding(Subject.DATABASE, UP, 0, "Reachable.")
                    : unknown(Subject.DATABASE);
        }
        String trouble = silent
                ? "No answer for " + reading.unanswered().toSeconds() + " s."
                : "The outbox's tables cannot be read.";
        return handlersAreRunning
                ? new Finding(Subject.DATABASE, DEGRADED, 0, trouble + " Running handlers may hold all connections.")
                : new Finding(Subject.DATABASE, DOWN, 0, trouble);
    }

    static Finding notPrepared() {
        return new Finding(
                Subject.DATABASE, DOWN, 0, "Not ready: it is starting, unreachable or misconfigured. See the log.");
    }

    static Finding stuckHandlers(NodeStatus node) {
        return counted(Subject.STUCK_HANDLERS, node.stuck().size(), node.stuck(), "");
    }

    static Finding progress(
            NodeStatus node, Optional<RowStore.Summary> summary, Optional<Statistics> counts, long nowMillis) {
        Stream<String> braked =
                node.braked().stream().map(queue -> "The brake slows " + queue + ", since all of its calls fail.");
        // An event outside a lane blocks nothing, and may never become a dead letter. So no other subject shows it.
        Stream<String> failing = counts.stream()
                .flatMap(found -> found.queues().stream())
                .filter(queue -> queue.failing() > 0 && !node.braked().contains(queue.name()))
                .map(queue -> "Calls fail in " + queue.name() + ", five times or more for one event.");
        List<String> stalls = Stream.of(node.stalls().stream(), braked, failing)
                .flatMap(Function.identity())
                .toList();
        if (!stalls.isEmpty()) {
            String shown = stalls.stream().limit(NAMES_SHOWN).collect(joining(" "));
            return new Finding(
                    Subject.PROGRESS,
                    DEGRADED,
                    stalls.size(),
                    shown + (stalls.size() > NAMES_SHOWN ? " And more." : ""));
        }
        List<String> held = summary.stream()
                .flatMap(found -> found.heldUntil().entrySet().stream())
                .filter(hold -> hold.getValue() > nowMillis && hold.getValue() != RowStore.Summary.PAUSED)
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        return new Finding(
                Subject.PROGRESS,
                UP,
                0,
                NO_STALL + (held.isEmpty() ? "" : " RetryLater holds " + firstNames(held) + '.'));
    }

    static Finding count(Subject subject, Reading<Statistics> reading, ToLongFunction<Statistics.Queue> figure) {
        if (reading.value().isEmpty()) {
            return unknown(subject);
        }
        List<Statistics.Queue> affected = reading.value().get().queues().stream()
                .filter(queue -> figure.applyAsLong(queue) > 0)
                .toList();
        return counted(
                subject,
                affected.stream().mapToLong(figure).sum(),
                affected.stream().map(Statistics.Queue::name).toList(),
                ", counted " + reading.age().toSeconds() + " s ago");
    }

    static Finding archival(Optional<ArchivalStatus> archival, Instant now) {
        if (archival.isEmpty()) {
            return ARCHIVAL_OFF;
        }
        ArchivalStatus status = archival.get();
        String detail = "No run has succeeded since " + status.lastSuccess() + '.';
        if (hasMissed(status, now, 3, Duration.ofMinutes(15))) {
            return new Finding(Subject.ARCHIVAL, DOWN, 0, detail);
        }
        return hasMissed(status, now, 2, Duration.ofMinutes(5))
                ? new Finding(Subject.ARCHIVAL, DEGRADED, 0, detail)
                : new Finding(Subject.ARCHIVAL, UP, 0, "On time.");
    }

    static Finding unknown(Subject subject) {
        return new Finding(subject, UNKNOWN, 0, "The database has not answered.");
    }

    /** Whether a report on all stores should mention this finding of one. */
    static boolean isNotable(Finding finding) {
        return finding.status() != UP
                || (finding.subject() == Subject.PROGRESS && !finding.detail().equals(NO_STALL));
    }

    /** A finding that is up, in words that hold for all stores. Their counts are of different ages. */
    static Finding withoutAge(Finding finding) {
        return switch (finding.subject()) {
            case BLOCKED_LANES, ORPHANS, DEAD_LETTERS -> counted(finding.subject(), 0, List.of(), "");
            default -> finding;
        };
    }

    private static boolean hasMissed(ArchivalStatus status, Instant now, int intervals, Duration atLeast) {
        Duration since = Duration.between(status.lastSuccess(), now);
        return since.compareTo(status.interval().multipliedBy(intervals)) > 0 && since.compareTo(atLeast) > 0;
    }

    private static Finding counted(Subject subject, long count, List<String> places, String when) {
        if (count == 0) {
            return new Finding(subject, UP, 0, "None" + when + '.');
        }
        return new Finding(subject, DEGRADED, count, count + " in " + firstNames(places) + when + '.');
    }

    private static String firstNames(List<String> names) {
        String shown = names.stream().distinct().limit(NAMES_SHOWN).collect(joining(", "));
        return shown + (names.stream().distinct().count() > NAMES_SHOWN ? " and others" : "");
    }
}
