package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tally of one call of {@code Outbox.dispatch}. Guarded by the dispatcher's lock. */
public final class DispatchTally {
    private static final int FAILURES_KEPT = 100;
    private static final int LATECOMERS_IN_A_ROW = 10_000;

    private static final class Tally {
        final List<Throwable> failures = new ArrayList<>();
        int delivered;
    }

    private final Map<String, Tally> tallies = new LinkedHashMap<>();
    private final long calledAt;
    private int latecomers;

    public DispatchTally(Collection<String> queues, long calledAt) {
        queues.forEach(queue -> tallies.put(queue, new Tally()));
        this.calledAt = calledAt;
    }

    public Collection<String> queues() {
        return tallies.keySet();
    }

    void delivered(String queue, Row row) {
        Tally tally = tallies.get(queue);
        if (tally != null) {
            tally.delivered++;
            latecomers = row.envelope().firedAt() > calledAt ? latecomers + 1 : 0;
        }
    }

    void failed(String queue, Throwable cause) {
        Tally tally = tallies.get(queue);
        if (tally != null && tally.failures.size() < FAILURES_KEPT) {
            tally.failures.add(cause);
        }
    }

    /** Under steady firing a queue may never be empty, so a long run of events newer than the call ends it too. */
    public boolean isOvertaken() {
        return latecomers >= LATECOMERS_IN_A_ROW;
    }

    public List<DispatchResult> results() {
        return tallies.entrySet().stream()
                .map(entry -> new DispatchResult(
                        entry.getKey(), entry.getValue().delivered, List.copyOf(entry.getValue().failures)))
                .toList();
    }
}
