package io.cdioutbox.internal.relay.read;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Tracks where one queue may have unread rows, and chooses the page to fetch next. A hint leads to a direct read. A
 * <em>full scan</em> goes over the whole queue, and finds the rows that no hint named.
 */
public final class ReadPlan {
    private static final long NOWHERE = -1;
    private static final int MAX_HINTED_LANES = 10_000;
    private static final int LANES_PER_READ = 128;
    private static final int LARGEST_PAGE = 1024;

    /**
     * A scan may have to pass many deleted rows and blocked lanes. A page that was of no use delays the next scan by
     * this many times what it took, so that such pages take a tenth of the time at most.
     */
    private static final int SCAN_DELAY_FACTOR = 9;

    private static final long LONGEST_SCAN_DELAY = SECONDS.toNanos(2);

    private final int smallestPage;
    private final TreeSet<Long> hintedLanes = new TreeSet<>();
    private final Set<String> skippedHandlers = new HashSet<>();
    private int pageSize;
    private int turn;
    private long nextHintedLane;
    private long unorderedFrom = NOWHERE;
    private long scanFrom = NOWHERE;
    private boolean scanAgain;
    private boolean scanWanted;
    private long nextScanAt;
    private long scansEnded;

    public ReadPlan(int smallestPage, long now) {
        this.smallestPage = smallestPage;
        this.pageSize = smallestPage;
        this.nextScanAt = now;
    }

    /** Asks for a read of the lane with this {@link Row#laneKey}. */
    void revisit(long laneKey) {
        if (laneKey < 0) {
            unorderedFrom(~laneKey);
        } else if (hintedLanes.size() < MAX_HINTED_LANES) {
            hintedLanes.add(laneKey);
        } else {
            scanNow();
        }
    }

    /** Cancels the request to read an ordered lane, and returns whether there was one. */
    boolean cancel(long laneKey) {
        return hintedLanes.remove(laneKey);
    }

    void unorderedFrom(long id) {
        unorderedFrom = unorderedFrom == NOWHERE ? id : Math.min(unorderedFrom, id);
    }

    void scanAfterDelay() {
        scanWanted = true;
    }

    public void scanNow() {
        scanWanted = false;
        skippedHandlers.clear();
        unorderedFrom = 0;
        scanAgain = scanFrom != NOWHERE;
        scanFrom = Math.max(scanFrom, 0);
    }

    /** The number of the first scan that has yet to begin. */
    public long nextFullScan() {
        return scansEnded + (scanFrom == NOWHERE ? 1 : 2);
    }

    public boolean hasEnded(long scan) {
        return scansEnded >= scan;
    }

    /** Has the rest of this scan skip the unordered rows of a handler that this node lacks. */
    void skip(String handler) {
        skippedHandlers.add(handler);
    }

    public void shrinkPages() {
        pageSize = smallestPage;
    }

    /** Pages that stayed large after a backlog would leave no room for other queues in a shared read. */
    void halvePages() {
        pageSize = Math.max(smallestPage, pageSize / 2);
    }

    public int pageSize() {
        return pageSize;
    }

    /** Starts a scan whose delay is over, and returns whether there is anything to read. */
    boolean findWork(long now) {
        if (scanWanted && now - nextScanAt >= 0) {
            scanNow();
        }
        return unorderedFrom != NOWHERE || scanFrom != NOWHERE || !hintedLanes.isEmpty();
    }

    /** Whether there is something to read, and all of it was named by hints. */
    boolean hasOnlyHints() {
        return scanFrom == NOWHERE
                && unorderedFrom != 0
                && skippedHandlers.isEmpty()
                && (unorderedFrom != NOWHERE || !hintedLanes.isEmpty());
    }

    /** The next page of these shards, taking the three kinds of read in turn so that none starves. */
    @Nullable
    Read next(Shards owned) {
        for (int tried = 0; tried < 3; tried++) {
            turn = (turn + 1) % 3;
            Read read =
                    switch (turn) {
                        case 0 -> nextDirect();
                        case 1 -> nextUnordered(owned);
                        default -> nextOfScan(owned);
                    };
            if (read != null) {
                return read;
            }
        }
        return null;
    }

    private @Nullable Read nextDirect() {
        if (hintedLanes.isEmpty()) {
            return null;
        }
        if (hintedLanes.last() < nextHintedLane) {
            nextHintedLane = 0;
        }
        var candidates = hintedLanes.tailSet(nextHintedLane, true);
        var lanes = new ArrayList<Long>();
        while (!candidates.isEmpty() && lanes.size() < LANES_PER_READ) {
            lanes.add(candidates.pollFirst());
        }
        nextHintedLane = hintedLanes.isEmpty() ? 0 : lanes.get(lanes.size() - 1) + 1;
        return new Read.Direct(lanes, pageSize);
    }

    private @Nullable Read nextUnordered(Shards owned) {
        long from = unorderedFrom;
        unorderedFrom = NOWHERE;
        return from == NOWHERE ? null : new Read.Unordered(from, owned, Set.copyOf(skippedHandlers), pageSize);
    }

    private @Nullable Read nextOfScan(Shards owned) {
        while (scanFrom != NOWHERE) {
            Shards ahead = owned.from(Shards.of(scanFrom, 0));
            if (!ahead.isEmpty()) {
                scanAgain &= scanFrom != 0;
                return new Read.Scan(Math.max(scanFrom, ahead.firstLane()), ahead.lastLane(), pageSize);
            }
            endScan();
        }
        return null;
    }

    private void endScan() {
        scansEnded++;
        scanFrom = scanAgain ? 0 : NOWHERE;
        scanAgain = false;
    }

    /** Moves on past a page, of which {@code useful} rows were taken or were a lane's head. */
    void completed(Read read, List<Row> rows, int useful, int taken, long duration, long now) {
        Row cutAt = rows.size() >= read.limit() ? rows.get(rows.size() - 1) : null;
        if (cutAt != null) {
            pageSize = Math.max(
                    smallestPage, useful * 2 > rows.size() ? Math.min(pageSize * 2, LARGEST_PAGE) : pageSize / 2);
        }
        if (read instanceof Read.Unordered unordered) {
            if (cutAt != null) {
                unorderedFrom(cutAt.id() + 1);
            }
            if (unordered.firstId() == 0) {
                delayNextScan(duration, now);
            }
        } else if (read instanceof Read.Direct direct) {
            if (cutAt != null) {
                nextHintedLane = cutAt.lane() + 1;
                direct.lanes().stream().filter(lane -> lane > cutAt.lane()).forEach(this::revisit);
            }
        } else {
            if (cutAt == null || cutAt.lane() == Long.MAX_VALUE) {
                endScan();
            } else {
                scanFrom = cutAt.lane() + 1;
            }
            if (taken == 0) {
                delayNextScan(duration, now);
            }
        }
    }

    /** Asks again for a read whose page was lost or is stale. A scan has not moved on, so it needs nothing. */
    void repeat(Read read) {
        if (read instanceof Read.Unordered unordered) {
            unorderedFrom(unordered.firstId());
        } else if (read instanceof Read.Direct direct) {
            direct.lanes().forEach(this::revisit);
        }
    }

    private void delayNextScan(long duration, long now) {
        nextScanAt = now + Math.max(0, nextScanAt - now) + Math.min(duration * SCAN_DELAY_FACTOR, LONGEST_SCAN_DELAY);
    }
}
