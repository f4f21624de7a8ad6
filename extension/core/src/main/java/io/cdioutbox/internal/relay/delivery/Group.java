package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.store.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * How far a job has got whose rows share a transaction. Its worker and the scheduler agree here on who has which lane.
 * The scheduler reads the fields only after the job has ended.
 */
public final class Group {
    /** After this long, a group starts no further call. */
    public static final Duration TIME_LIMIT = Duration.ofMillis(100);

    /** The rows for which the handler was called. */
    public final List<Row> called = new ArrayList<>();

    /** Whether those calls were rolled back, or may have been. */
    public boolean failed;

    private final List<Row> rows;
    private final Set<Long> begunLanes = new HashSet<>();
    private final Set<Long> lanesTakenBack = new HashSet<>();
    private boolean closed;

    public Group(List<Row> rows) {
        this.rows = rows;
        begunLanes.add(rows.get(0).laneKey());
    }

    /** Whether the worker may still call the handler for a row. The first row always runs, so that no group is in vain. */
    synchronized boolean mayBegin(Row row) {
        if (!closed) {
            begunLanes.add(row.laneKey());
        }
        return !closed || row.id() == rows.get(0).id();
    }

    /** Ends the group after its current call. Returns the first row of each lane that other workers may now have. */
    public synchronized List<Row> takeBack() {
        closed = true;
        return rows.stream()
                .filter(row -> !begunLanes.contains(row.laneKey()) && lanesTakenBack.add(row.laneKey()))
                .toList();
    }

    synchronized boolean hasLaneOf(Row row) {
        return lanesTakenBack.isEmpty() || !lanesTakenBack.contains(row.laneKey());
    }
}
