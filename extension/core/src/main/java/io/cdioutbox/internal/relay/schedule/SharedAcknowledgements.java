package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * The rows of one queue that were handled with no transaction, and wait to be deleted in one statement. A crash repeats
 * these calls and the running ones, so their total is limited. Guarded by the scheduler's lock.
 */
final class SharedAcknowledgements {
    private static final long LONGEST_WAIT_OF_LANE = MILLISECONDS.toNanos(2);
    private static final long LONGEST_WAIT = MILLISECONDS.toNanos(20);

    private final int limit;
    private List<Row> gathered = new ArrayList<>();
    private long gatheringSince;
    private boolean holdsUpLane;
    private int calling;
    private int storing;

    SharedAcknowledgements(int limit) {
        this.limit = limit;
    }

    boolean hasRoom() {
        return calling + gathered.size() + storing < limit;
    }

    void callBegins() {
        calling++;
    }

    void callEnds() {
        calling--;
    }

    void add(Row row, long now) {
        if (gathered.isEmpty()) {
            gatheringSince = now;
        }
        gathered.add(row);
        holdsUpLane |= Lanes.isOrdered(row.lane());
    }

    /**
     * Takes the rows to delete now, if any. The delete starts at half the limit, so that handlers can run meanwhile.
     * Each statement costs a commit, so rows that block no lane also wait for rows that are being read or handled.
     */
    List<Row> takeDue(boolean moreAreReady, boolean moreAreRead, long now) {
        long waited = now - gatheringSince;
        boolean worthWaiting = holdsUpLane
                ? moreAreReady && waited < LONGEST_WAIT_OF_LANE
                : (moreAreReady || moreAreRead || calling > 0) && waited < LONGEST_WAIT;
        boolean due = gathered.size() * 2 >= limit || (storing == 0 && !worthWaiting);
        if (gathered.isEmpty() || !due) {
            return List.of();
        }
        List<Row> rows = gathered;
        gathered = new ArrayList<>();
        holdsUpLane = false;
        storing += rows.size();
        return rows;
    }

    void returned(List<Row> rows) {
        storing -= rows.size();
    }
}
