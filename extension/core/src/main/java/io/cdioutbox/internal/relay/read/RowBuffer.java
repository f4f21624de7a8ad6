package io.cdioutbox.internal.relay.read;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one queue that are in memory, by lane. Three rules here keep the order. A lane enters memory only from
 * its head. It enters only from a page that was read while none of its rows was in memory. And it runs one job at a
 * time.
 */
public final class RowBuffer {
    private static final int ROW_OVERHEAD = 600;
    private static final long LARGEST_BATCH_SIZE = 16 << 20;
    private static final int LANES_SEARCHED_PER_EVENT = 4;
    private static final int LANES_KEPT_BEHIND_PROBES = 256;

    private final ReadPlan plan;
    private final Map<Long, Lane> lanes = new HashMap<>();
    private final ArrayDeque<Lane> ready = new ArrayDeque<>();
    private int waitingRows;
    private long footprint;

    /** The lanes that left memory during the current read. Their rows on that page may have been delivered already. */
    private @Nullable Set<Long> leftDuringRead;

    public RowBuffer(ReadPlan plan) {
        this.plan = plan;
    }

    void readBegins() {
        leftDuringRead = new HashSet<>();
    }

    void readEnds() {
        leftDuringRead = null;
    }

    /**
     * Adds a page's rows of one lane, up to the first that is not runnable, and returns how many it added.
     *
     * @param cut whether the page ended within the lane
     */
    int offer(List<Row> rows, boolean cut, Predicate<Row> runnable, long now) {
        long key = rows.get(0).laneKey();
        if (lanes.containsKey(key) || requireNonNull(leftDuringRead).contains(key)) {
            if (key >= 0) {
                expectMore(key);
            }
            return 0;
        }
        var lane = new Lane(rows.get(0), now);
        for (int i = 0; i < rows.size() && runnable.test(rows.get(i)); i++) {
            lane.waiting.add(rows.get(i));
            count(rows.get(i), 1);
        }
        if (!lane.waiting.isEmpty()) {
            lane.more = key >= 0 && (plan.cancel(key) || cut || lane.waiting.size() < rows.size());
            lanes.put(key, lane);
            ready.add(lane);
        }
        return lane.waiting.size();
    }

    /** Has an ordered lane read again, as soon as nothing of it is in memory. */
    void expectMore(long laneKey) {
        Lane lane = lanes.get(laneKey);
        if (lane == null) {
            plan.revisit(laneKey);
        } else {
            lane.more = true;
        }
    }

    /** Has the ready lanes of these rows start first, in this order. Repeated calls must not fill the memory. */
    void moveToFront(List<Row> heads) {
        for (int i = heads.size() - 1; i >= 0; i--) {
            Lane lane = lanes.get(heads.get(i).laneKey());
            if (lane != null && ready.remove(lane)) {
                ready.addFirst(lane);
            }
        }
        while (ready.size() > heads.size() + LANES_KEPT_BEHIND_PROBES) {
            remove(ready.removeLast(), true);
        }
    }

    /** The first ready lane whose head may start. */
    @Nullable
    public Lane firstReady(Predicate<Row> startable) {
        for (Lane lane : ready) {
            if (startable.test(lane.head())) {
                return lane;
            }
        }
        return null;
    }

    /**
     * Takes the head of a ready lane. For a batch it adds rows that fit, from the front of this lane and of others, up
     * to both limits.
     */
    public List<Row> take(Lane first, int limit, long characters, Predicate<Row> fits) {
        ready.remove(first);
        first.busy = true;
        Row head = takeHead(first);
        if (limit == 1) {
            return List.of(head);
        }
        var rows = new ArrayList<>(List.of(head));
        long room = takePrefix(first, rows, limit, Math.min(characters, LARGEST_BATCH_SIZE) - head.size(), fits);
        Iterator<Lane> others = ready.iterator();
        for (int i = 0; i < limit * LANES_SEARCHED_PER_EVENT && rows.size() < limit && others.hasNext(); i++) {
            Lane lane = others.next();
            int before = rows.size();
            room = takePrefix(lane, rows, limit, room, fits);
            if (rows.size() > before) {
                lane.busy = true;
                others.remove();
            }
        }
        return rows;
    }

    private long takePrefix(Lane lane, List<Row> rows, int limit, long room, Predicate<Row> fits) {
        long left = room;
        while (rows.size() < limit && !lane.waiting.isEmpty() && lane.head().size() <= left && fits.test(lane.head())) {
            left -= lane.head().size();
            rows.add(takeHead(lane));
        }
        return left;
    }

    private Row takeHead(Lane lane) {
        Row row = lane.waiting.removeFirst();
        count(row, -1);
        return row;
    }

    /** Whether any of these rows, which have been taken, was read so long ago that it may have changed. */
    public boolean anyIsStale(List<Row> rows, long now) {
        for (Row row : rows) {
            if (requireNonNull(lanes.get(row.laneKey())).isStale(now)) {
                return true;
            }
        }
        return false;
    }

    /** Lets a busy lane go on, now that what was taken from it has been deleted. */
    public void advance(long laneKey) {
        Lane lane = requireNonNull(lanes.get(laneKey));
        lane.busy = false;
        if (lane.waiting.isEmpty()) {
            remove(lane, lane.more);
        } else {
            ready.add(lane);
        }
    }

    /** Drops a busy lane from memory, since its head in the store may no longer be the next row here. */
    public void abandon(long laneKey, boolean readAgain) {
        remove(requireNonNull(lanes.get(laneKey)), readAgain);
    }

    /** Drops every row that is not with a worker, so that it is read again. */
    public void forgetWaiting() {
        ready.forEach(lane -> remove(lane, true));
        ready.clear();
        for (Lane lane : lanes.values()) {
            lane.more |= !lane.waiting.isEmpty();
            dropWaiting(lane);
        }
    }

    private void remove(Lane lane, boolean readAgain) {
        dropWaiting(lane);
        lanes.remove(lane.key);
        if (leftDuringRead != null) {
            leftDuringRead.add(lane.key);
        }
        if (readAgain) {
            plan.revisit(lane.key);
        }
    }

    private void dropWaiting(Lane lane) {
        while (!lane.waiting.isEmpty()) {
            takeHead(lane);
        }
    }

    private void count(Row row, int change) {
        Envelope envelope = row.envelope();
        int text = (row.body() == null ? 0 : row.size())
                + envelope.context().length()
                + envelope.trace().length();
        waitingRows += change;
        footprint += change * (ROW_OVERHEAD + 2L * text);
    }

    public Shards busyShards() {
        Shards busy = Shards.NONE;
        for (Lane lane : lanes.values()) {
            busy = lane.busy ? busy.with(lane.shard) : busy;
        }
        return busy;
    }

    public boolean hasBusyLanes() {
        return lanes.size() > ready.size();
    }

    public int readyLanes() {
        return ready.size();
    }

    /** Whether any row here, or behind these in their lanes, has yet to start. */
    public boolean hasMoreToStart() {
        return waitingRows > 0 || lanes.values().stream().anyMatch(lane -> lane.more);
    }

    public int waitingRows() {
        return waitingRows;
    }

    /** Roughly the bytes that the waiting rows take. */
    public long footprint() {
        return footprint;
    }

    public boolean isEmpty() {
        return lanes.isEmpty();
    }
}
