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
 * Where one queue may have unread rows, and which page to fetch next. Hints lead to direct reads. A <em>lap</em> goes
 * over the whole queue, and finds whatever no hint named. Guarded by the dispatcher's lock.
 */
public final class ReadPlan {
    private static final long NOWHERE = -1;
    private static final int MAX_HINTED_LANES = 10_000;
    private static final int LANES_PER_READ = 128;
    private static final int LARGEST_PAGE = 1024;

    /** A lap wades through dead rows and blocked lanes, so it may take a tenth of the time at most. */
    private static final int REST_PER_WASTE = 9;

    private static final long LONGEST_REST = SECONDS.toNanos(2);

    private final int smallestPage;
    private final TreeSet<Long> hintedLanes = new TreeSet<>();
    private final Set<String> skippedHandlers = new HashSet<>();
    private int pageSize;
    private int turn;
    private long nextHintedLane;
    private long unorderedFrom = NOWHERE;
    private long lapFrom = NOWHERE;
    private boolean lapAgain;
    private boolean lapWanted;
    private long restUntil;
    private long lapsEnded;

    public ReadPlan(int smallestPage, long now) {
        this.smallestPage = smallestPage;
        this.pageSize = smallestPage;
        this.restUntil = now;
    }

    /** Asks for a read of what has this {@link Lane#key}. */
    void revisit(long laneKey) {
        if (laneKey < 0) {
            unorderedFrom(~laneKey);
        } else if (hintedLanes.size() < MAX_HINTED_LANES) {
            hintedLanes.add(laneKey);
        } else {
            lapNow();
        }
    }

    /** Withdraws the request to read an ordered lane, and tells whether there was one. */
    boolean cancel(long laneKey) {
        return hintedLanes.remove(laneKey);
    }

    void unorderedFrom(long id) {
        unorderedFrom = unorderedFrom == NOWHERE ? id : Math.min(unorderedFrom, id);
    }

    void lapWhenRested() {
        lapWanted = true;
    }

    public void lapNow() {
        lapWanted = false;
        skippedHandlers.clear();
        unorderedFrom = 0;
        lapAgain = lapFrom != NOWHERE;
        lapFrom = Math.max(lapFrom, 0);
    }

    /** The number of the next lap that begins from now on. */
    public long nextWholeLap() {
        return lapsEnded + (lapFrom == NOWHERE ? 1 : 2);
    }

    public boolean hasEnded(long lap) {
        return lapsEnded >= lap;
    }

    /** Leaves the unordered rows of a handler that this node lacks out of the rest of the lap. */
    void skip(String handler) {
        skippedHandlers.add(handler);
    }

    public void shrinkPages() {
        pageSize = smallestPage;
    }

    public int pageSize() {
        return pageSize;
    }

    boolean hasWork(long now) {
        if (lapWanted && now - restUntil >= 0) {
            lapNow();
        }
        return unorderedFrom != NOWHERE || lapFrom != NOWHERE || !hintedLanes.isEmpty();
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
                        default -> nextOfLap(owned);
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
        var candidates = hintedLanes.size() <= LANES_PER_READ && nextHintedLane == 0
                ? hintedLanes
                : hintedLanes.tailSet(nextHintedLane, true);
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

    private @Nullable Read nextOfLap(Shards owned) {
        while (lapFrom != NOWHERE) {
            Shards ahead = owned.from(Shards.of(lapFrom, 0));
            if (!ahead.isEmpty()) {
                lapAgain &= lapFrom != 0;
                return new Read.Lap(Math.max(lapFrom, ahead.firstLane()), ahead.lastLane(), pageSize);
            }
            endLap();
        }
        return null;
    }

    private void endLap() {
        lapsEnded++;
        lapFrom = lapAgain ? 0 : NOWHERE;
        lapAgain = false;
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
                restAfter(duration, now);
            }
        } else if (read instanceof Read.Direct direct) {
            if (cutAt != null) {
                nextHintedLane = cutAt.lane() + 1;
                direct.lanes().stream().filter(lane -> lane > cutAt.lane()).forEach(this::revisit);
            }
        } else {
            if (cutAt == null || cutAt.lane() == Long.MAX_VALUE) {
                endLap();
            } else {
                lapFrom = cutAt.lane() + 1;
            }
            if (taken == 0) {
                restAfter(duration, now);
            }
        }
    }

    /** Puts back a read whose page was lost or cannot be trusted. A lap has not moved on, so it needs nothing. */
    void repeat(Read read) {
        if (read instanceof Read.Unordered unordered) {
            unorderedFrom(unordered.firstId());
        } else if (read instanceof Read.Direct direct) {
            direct.lanes().forEach(this::revisit);
        }
    }

    private void restAfter(long waste, long now) {
        restUntil = now + Math.max(0, restUntil - now) + Math.min(waste * REST_PER_WASTE, LONGEST_REST);
    }
}
