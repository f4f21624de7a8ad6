package io.cdioutbox.internal.relay.read;

import io.cdioutbox.internal.relay.delivery.UncountedCalls;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.Time;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings one queue's rows into its backlog as they become runnable: one page at a time, and one promotion of parked rows
 * at a time. Guarded by the dispatcher's lock.
 */
public final class QueueReader {
    /** The handlers of rows that were met here, and that this node lacks. */
    public final Set<String> missingHandlers = new HashSet<>();

    private final ReadPlan plan;
    private final RowBuffer backlog;
    private final HandlerRegistry handlers;
    private final Time time;
    private final UncountedCalls unrecorded;
    private final YieldingEvents yielding;
    private final BlockedLanes blocked = new BlockedLanes();
    private long promoteAt = Long.MAX_VALUE;
    private boolean promoting;
    private boolean reading;
    private Shards readFor = Shards.NONE;
    private boolean pageIsStale;
    private boolean hintedDuringRead;
    private boolean lingerWanted;
    private boolean lingering;

    public QueueReader(
            ReadPlan plan,
            RowBuffer backlog,
            HandlerRegistry handlers,
            Time time,
            UncountedCalls unrecorded,
            YieldingEvents yielding) {
        this.plan = plan;
        this.backlog = backlog;
        this.handlers = handlers;
        this.time = time;
        this.unrecorded = unrecorded;
        this.yielding = yielding;
    }

    public void hint(Hint hint, Shards owned) {
        hintedDuringRead |= reading;
        switch (hint.kind()) {
            case LANE -> {
                if (owned.has(Shards.of(hint.value(), 0)) && !blocked.contains(hint.value())) {
                    backlog.expectMore(hint.value());
                }
            }
            case UNORDERED -> plan.unorderedFrom(hint.value());
            case PARKED -> promoteAt = Math.min(promoteAt, hint.value());
            case ANYWHERE -> lookEverywhere(true);
        }
    }

    public void lookEverywhere(boolean urgent) {
        promoteAt = 0;
        if (urgent) {
            plan.lapNow();
        } else {
            plan.lapWhenRested();
        }
    }

    /** Comes back to a row at the end of its backoff. */
    public void comeBackTo(Row row, long dueAt) {
        if (Lanes.isOrdered(row.lane())) {
            blocked.block(row.lane(), dueAt);
        } else {
            promoteAt = Math.min(promoteAt, dueAt);
        }
    }

    /** Drops all that is known of the store's rows, the page that is on its way included. */
    public void forget() {
        backlog.forgetWaiting();
        blocked.clear();
        distrustPage();
    }

    public void distrustPage() {
        pageIsStale = reading;
    }

    public boolean isUnderWay() {
        return reading || lingering || promoting;
    }

    public boolean hasWork(long now, long nowMillis) {
        blocked.releaseDue(nowMillis, backlog::expectMore);
        return plan.hasWork(now) || promoteAt <= nowMillis;
    }

    /** When commits come faster than reads, a short pause lets one read serve many of them. */
    public boolean beginLinger() {
        boolean begins = lingerWanted;
        lingering |= begins;
        lingerWanted = false;
        return begins;
    }

    public void endLinger() {
        lingering = false;
    }

    public boolean beginPromotion(long nowMillis) {
        if (promoting || promoteAt > nowMillis) {
            return false;
        }
        promoting = true;
        promoteAt = Long.MAX_VALUE;
        return true;
    }

    public void endPromotion(Store.Promotion promotion) {
        promoting = false;
        promoteAt = Math.min(promoteAt, promotion.nextDue());
        if (promotion.moved() > 0) {
            plan.lapNow();
        }
    }

    @Nullable
    public Read beginRead(Shards owned, long now, long nowMillis) {
        if (reading || lingering) {
            return null;
        }
        blocked.releaseDue(nowMillis, backlog::expectMore);
        Read read = plan.hasWork(now) ? plan.next(owned) : null;
        if (read != null) {
            reading = true;
            pageIsStale = false;
            hintedDuringRead = false;
            readFor = owned;
            backlog.readBegins();
        }
        return read;
    }

    /** Takes in a page, or null if the read failed. */
    public void endRead(Read read, @Nullable List<Row> page, long duration) {
        if (page == null || pageIsStale) {
            plan.repeat(read);
        } else {
            accept(read, page, duration);
            lingerWanted = hintedDuringRead && page.size() < read.limit();
        }
        reading = false;
        backlog.readEnds();
    }

    private void accept(Read read, List<Row> page, long duration) {
        long now = time.nanos();
        long nowMillis = time.millis();
        int taken = 0;
        int useful = 0;
        for (int start = 0, end = 1; start < page.size(); start = end++) {
            Row head = page.get(start);
            while (end < page.size() && Lane.keyOf(page.get(end)) == Lane.keyOf(head)) {
                end++;
            }
            if (readFor.has(Shards.of(head.lane(), head.id()))) {
                int count = backlog.offer(
                        page.subList(start, end), end >= read.limit(), row -> isRunnable(row, nowMillis), now);
                taken += count;
                useful += Math.max(count, 1);
            }
        }
        plan.completed(read, page, useful, taken, duration, now);
    }

    /** Also notes why a row is not, for the timers and for the cluster. */
    private boolean isRunnable(Row row, long nowMillis) {
        if (handlers.of(row) == null) {
            missingHandlers.add(row.envelope().handler());
            plan.skip(row.envelope().handler());
            return false;
        }
        long dueAt = Math.max(row.backoffInLane(), unrecorded.notBefore(row));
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
