package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the deliveries and failures during one call of {@code Outbox.dispatch}. Any thread may call it. */
public final class DispatchTally {
    private static final int FAILURES_KEPT = 100;
    private static final int NEWER_EVENTS_LIMIT = 10_000;

    private static final class Counts {
        final List<Throwable> failures = new ArrayList<>();
        int delivered;
    }

    private final Map<String, Counts> byQueue = new LinkedHashMap<>();
    private final long calledAt;
    private int newerEventsInARow;
    private boolean targetFailed;

    public DispatchTally(Collection<String> queues, long calledAt) {
        queues.forEach(queue -> byQueue.put(queue, new Counts()));
        this.calledAt = calledAt;
    }

    public Collection<String> queues() {
        return byQueue.keySet();
    }

    synchronized void delivered(String queue, Row row) {
        Counts counts = byQueue.get(queue);
        if (counts != null) {
            counts.delivered++;
            newerEventsInARow = row.envelope().firedAt() > calledAt ? newerEventsInARow + 1 : 0;
        }
    }

    synchronized void failed(String queue, List<Throwable> causes) {
        Counts counts = byQueue.get(queue);
        if (counts != null) {
            targetFailed |= causes.stream().anyMatch(HandlerInvoker.TargetUnavailable.class::isInstance);
            causes.stream().limit(FAILURES_KEPT - counts.failures.size()).forEach(counts.failures::add);
        }
    }

    /** Whether events could not cross to another store. */
    public synchronized boolean hasTargetFailed() {
        return targetFailed;
    }

    /** Under steady firing a queue may never be empty. So a dispatch also ends after many newer events in a row. */
    public synchronized boolean isOvertaken() {
        return newerEventsInARow >= NEWER_EVENTS_LIMIT;
    }

    public synchronized List<DispatchResult> results() {
        return byQueue.entrySet().stream()
                .map(entry -> new DispatchResult(
                        entry.getKey(), entry.getValue().delivered, List.copyOf(entry.getValue().failures)))
                .toList();
    }
}
