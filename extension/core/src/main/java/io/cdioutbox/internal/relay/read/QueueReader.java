package io.cdioutbox.internal.relay.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.relay.delivery.UncountedCalls;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings one queue's rows into its buffer as they become runnable. It has at most one read, and one promotion of parked
 * rows, under way.
 */
public final class QueueReader {
    /** A search for probes may read the whole queue, so the next waits this many times as long as it took. */
    private static final int SEARCH_DELAY_FACTOR = 3;

    /** A queue whose reads take longer, as they may beside an old snapshot, must not make other queues wait. */
    private static final long SLOW_READ = MILLISECONDS.toNanos(20);

    private final ReadPlan plan;
    private final RowBuffer buffer;
    private final HandlerRegistry handlers;
    private final Time time;
    private final UncountedCalls uncounted;
    private final YieldingEvents yielding;
    private final BlockedLanes blocked = new BlockedLanes();
    private final Set<String> missingHandlers = new HashSet<>();
    private long promoteAt = Long.MAX_VALUE;
    private long nextSearchAt;
    private boolean oldestFirst;
    private boolean promoting;
    private boolean reading;
    private Shards readFor = Shards.NONE;
    private boolean pageIsStale;
    /** Whether the last page was full, slow to read, or could not be read. */
    private boolean isBehind;

    public QueueReader(
            ReadPlan plan,
            RowBuffer buffer,
            HandlerRegistry handlers,
            Time time,
            UncountedCalls uncounted,
            YieldingEvents yielding) {
        this.plan = plan;
        this.buffer = buffer;
        this.handlers = handlers;
        this.time = time;
        this.uncounted = uncounted;
        this.yielding = yielding;
        nextSearchAt = time.nanos();
    }

    public void hint(Hint hint, Shards owned) {
        switch (hint.kind()) {
            case LANE -> {
                if (owned.has(Shards.of(hint.value(), 0)) && !blocked.contains(hint.value())) {
                    buffer.expectMore(hint.value());
                }
            }
            case UNORDERED -> plan.unorderedFrom(hint.value());
            case PARKED -> promoteAt = Math.min(promoteAt, hint.value());
            case ANYWHERE -> scan(true);
        }
    }

    public void scan(boolean urgent) {
        promoteAt = 0;
        if (urgent) {
            plan.scanNow();
        } else {
            plan.scanAfterDelay();
        }
    }

    /** Has a row read again at the end of its backoff. */
    public void retryAt(Row row, long dueAt) {
        if (Lanes.isOrdered(row.lane())) {
            blocked.block(row.lane(), dueAt);
        } else {
            promoteAt = Math.min(promoteAt, dueAt);
        }
    }

    /** Drops the rows that wait in memory, and the page that is being read. */
    public void forget() {
        buffer.forgetWaiting();
        blocked.clear();
        invalidatePage();
    }

    public void invalidatePage() {
        pageIsStale = reading;
    }

    /** The handlers that this node lacks and has read a row for since the last call. */
    public Set<String> takeMissingHandlers() {
        Set<String> names = Set.copyOf(missingHandlers);
        missingHandlers.clear();
        return names;
    }

    public boolean isUnderWay() {
        return reading || promoting;
    }

    /** Plans the reads whose time has come, and returns whether there is anything to read or to promote. */
    public boolean findWork(long now, long nowMillis) {
        blocked.releaseDue(nowMillis, buffer::expectMore);
        return plan.findWork(now) || promoteAt <= nowMillis;
    }

    /** Whether the next read is for the few rows of recent commits, as opposed to a scan or a backlog. */
    public boolean followsCommits() {
        return !isBehind && plan.hasOnlyHints();
    }

    public boolean isBehind() {
        return isBehind;
    }

    public boolean beginPromotion(long nowMillis) {
        if (promoting || promoteAt > nowMillis) {
            return false;
        }
        promoting = true;
        promoteAt = Long.MAX_VALUE;
        return true;
    }

    public void endPromotion(RowStore.Promotion promotion) {
        promoting = false;
        promoteAt = Math.min(promoteAt, promotion.nextDue());
        if (promotion.moved() > 0) {
            plan.scanNow();
        }
    }

    /** Begins one of the reads that {@link #findWork} has planned. */
    @Nullable
    public Read beginRead(Shards owned) {
        return reading ? null : begin(plan.next(owned), owned);
    }

    /** Begins a read whose rows go before all others in memory, unless it is too early for that. */
    @Nullable
    public Read beginSearch(Shards owned, long now, long nowMillis) {
        if (reading || now - nextSearchAt < 0) {
            return null;
        }
        // Where calls are slow, only the first row of each search is probed.
        oldestFirst = !oldestFirst;
        return begin(new Read.Probes(owned, nowMillis, oldestFirst), owned);
    }

    private @Nullable Read begin(@Nullable Read read, Shards owned) {
        if (read != null) {
            reading = true;
            pageIsStale = false;
            readFor = owned;
            buffer.readBegins();
        }
        return read;
    }

    /** The page is null if the read failed. */
    public void endRead(Read read, @Nullable List<Row> page, long duration) {
        if (page == null || pageIsStale) {
            plan.repeat(read);
        } else {
            accept(read, page, duration);
        }
        boolean wasBehind = isBehind;
        isBehind = page == null || page.size() >= read.limit() || duration > SLOW_READ;
        if (page != null && !wasBehind && page.size() < read.limit() / 4) {
            plan.halvePages();
        }
        reading = false;
        buffer.readEnds();
    }

    private void accept(Read read, List<Row> page, long duration) {
        long now = time.nanos();
        long nowMillis = time.millis();
        int taken = 0;
        int useful = 0;
        for (int start = 0, end = 1; start < page.size(); start = end++) {
            Row head = page.get(start);
            while (end < page.size() && page.get(end).laneKey() == head.laneKey()) {
                end++;
            }
            if (readFor.has(head.shard())) {
                int count =
                        buffer.offer(page.subList(start, end), end >= read.limit(), row -> admit(row, nowMillis), now);
                taken += count;
                useful += Math.max(count, 1);
            }
        }
        if (read instanceof Read.Probes) {
            buffer.moveToFront(page);
            nextSearchAt = now + SEARCH_DELAY_FACTOR * duration;
        } else {
            plan.completed(read, page, useful, taken, duration, now);
        }
    }

    /** Returns whether a row may run now. If not, it notes the missing handler, or when the backoff ends. */
    private boolean admit(Row row, long nowMillis) {
        if (handlers.of(row) == null) {
            missingHandlers.add(row.envelope().handler());
            plan.skip(row.envelope().handler());
            return false;
        }
        long dueAt = Math.max(row.backoffInLane(), uncounted.notBefore(row));
        if (dueAt > nowMillis) {
            if (Lanes.isOrdered(row.lane())) {
                blocked.block(row.lane(), dueAt);
            }
            return false;
        }
        blocked.unblock(row.lane());
        return !yielding.contains(row);
    }
}
