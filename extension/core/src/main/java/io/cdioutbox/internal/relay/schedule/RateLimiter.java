package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.relay.delivery.Turn;
import io.cdioutbox.internal.store.Reservation;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spaces this node's calls of one queue, in all stores together. A node calls only within a {@link Reservation}, and
 * the next node's begins one interval after that ends. So the rate holds whichever nodes own the queue's shards.
 *
 * <p>The planner starts a job shortly before its turn, and the worker takes the turn just before it calls the handler.
 * Any thread may call it. Times are nanoseconds on the outbox's clock, counted from its creation.
 */
final class RateLimiter {
    private static final long LONG_AGO = Long.MIN_VALUE / 4;
    /** How long a reservation lasts. After a crash, the next node loses this much at most. */
    private static final long RESERVED = SECONDS.toNanos(1);
    /** How long before its turn a node reserves. One that waits for another is earlier, so that they alternate. */
    private static final long RESERVE_AHEAD = MILLISECONDS.toNanos(250);

    private static final long RESERVE_AHEAD_OF_OTHER = SECONDS.toNanos(2);
    /** Two nodes' readings of the database's clock differ by up to a round trip. */
    private static final long CLOCK_MARGIN_MILLIS = 50;
    /** No node reserves this far ahead, so such a reservation is from before the clock was set back. */
    private static final long IMPLAUSIBLE_MILLIS = 60_000;
    /** Another node may give up its reservation early. */
    private static final long READ_AGAIN_AFTER = SECONDS.toNanos(10);

    private static final long RETRY_AFTER = SECONDS.toNanos(1);
    /** A job needs about this long to reach its handler. */
    private static final long LEAD = MILLISECONDS.toNanos(2);
    /** A turn that is further away is left to the ticks, and no thread waits for it. */
    private static final long LONGEST_WAIT = 2 * Time.TICK.toNanos();
    /** A parked thread wakes up to this late, which at 1,000 calls a second would cost a tenth of them. */
    private static final long PARKING_ERROR = MICROSECONDS.toNanos(100);

    private static final long LONGEST_WAIT_OF_DISPATCH = SECONDS.toNanos(2);

    private final String queue;
    private final long interval;
    private final String node;
    private final StoreServices store;
    private final Time time;
    private final boolean realTime;
    private final long origin;

    private long nextCall = LONG_AGO;
    /** The jobs that have a turn and have not taken it, and the turn of the job after those. */
    private int granted;

    private long nextGrant = LONG_AGO;
    private @Nullable Reservation held;
    private long heldUntil = LONG_AGO;
    /** When another node's reservation, which this node could not yet follow, allows a call. */
    private long freeAt = LONG_AGO;

    private boolean storing;
    private boolean failing;
    /** When the last statement ended, on the monotonic clock. */
    private long storedAt;

    private boolean waiting;
    private long waitedAt = LONG_AGO;
    private volatile boolean calibrated;

    /** {@code store} is the default store, which has the reservations. */
    RateLimiter(String queue, Duration interval, String node, StoreServices store) {
        this.queue = queue;
        this.interval = interval.toNanos();
        this.node = node;
        this.store = store;
        time = store.time();
        realTime = time.isRealTime();
        origin = reading();
    }

    /** In real time the monotonic clock serves, since each poll may adjust the other by a millisecond. */
    private long reading() {
        return realTime ? time.nanos() : time.millis() * 1_000_000;
    }

    private long now() {
        return reading() - origin;
    }

    private long nextTurn() {
        return Math.max(Math.max(nextCall, freeAt), granted > 0 ? nextGrant : LONG_AGO);
    }

    private long lead() {
        return realTime ? LEAD : 0;
    }

    /** Whether a job may start now. */
    synchronized boolean hasTurn() {
        long now = now();
        return nextTurn() - lead() <= now && Math.max(now, nextTurn()) <= heldUntil;
    }

    synchronized long untilTurn() {
        return nextTurn() - now();
    }

    /** A dispatch waits for a turn that comes soon, unless the application's clock decides when it comes. */
    synchronized boolean isWorthWaitingFor() {
        return !failing && untilTurn() <= (realTime ? LONGEST_WAIT_OF_DISPATCH : 0);
    }

    /** Whether the last statement on the reservations failed. */
    synchronized boolean isFailing() {
        return failing;
    }

    synchronized boolean isStoring() {
        return storing;
    }

    /** Gives the next turn to a job. */
    synchronized Turn grant() {
        nextGrant = Math.max(now(), nextTurn()) + interval;
        granted++;
        return new GrantedTurn();
    }

    /** Adds what a queue needs whose rows wait for a turn: a reservation, and a timer that is finer than the ticks. */
    synchronized void addTasks(List<Task> tasks, boolean rowsWait) {
        if (!rowsWait && granted == 0) {
            return;
        }
        long now = now();
        long turn = Math.max(now, Math.max(nextCall, freeAt));
        boolean followsOther = freeAt != LONG_AGO;
        boolean due = turn - now <= (followsOther ? RESERVE_AHEAD_OF_OTHER : RESERVE_AHEAD)
                || (followsOther && time.nanos() - storedAt > READ_AGAIN_AFTER);
        if (due && heldUntil - turn < RESERVED / 2 && mayStore()) {
            tasks.add(storeTask(this::reserve));
        }
        long wait = nextTurn() - lead() - now;
        // A test's clock may stand still, and then one wait is enough to find that out.
        if (rowsWait && wait > 0 && wait <= LONGEST_WAIT && !waiting && now != waitedAt) {
            waiting = true;
            waitedAt = now;
            tasks.add(new Task(store.outage(), null, () -> pause(wait), failure -> endWait()));
        }
    }

    /** Shortens a reservation that is no longer needed to the last call in it, so that no turn is lost unused. */
    synchronized void addRelease(List<Task> tasks, boolean nodeWantsWork) {
        Reservation ending = held;
        if (ending != null && (!nodeWantsWork || (granted == 0 && now() > heldUntil)) && mayStore()) {
            held = null;
            heldUntil = LONG_AGO;
            var shortened = new Reservation(node, Math.min(ending.until(), toMillis(nextCall - interval)));
            tasks.add(storeTask(() -> store.store().replaceReservation(queue, ending, shortened)));
        }
    }

    /** Forgets the tasks and jobs that an {@link Error} has cut off. None of them may be under way. */
    synchronized void reset() {
        storing = false;
        waiting = false;
        granted = 0;
    }

    private boolean mayStore() {
        return !storing && (!failing || time.nanos() - storedAt > RETRY_AFTER);
    }

    private Task storeTask(Runnable statements) {
        storing = true;
        return new Task(store.outage(), "The reservation of a rate", statements, this::endStoring);
    }

    private synchronized void endStoring(@Nullable Throwable failure) {
        storing = false;
        failing = failure != null;
        storedAt = time.nanos();
    }

    private synchronized void endWait() {
        waiting = false;
    }

    /** If another node is faster, this changes nothing, and the planner has it run again. */
    private void reserve() {
        if (!calibrated) {
            // The default store may not have been polled yet.
            long askedAt = time.nanos();
            time.calibrate(store.store().summary().databaseTime(), askedAt);
            calibrated = true;
        }
        Reservation stored = store.store().reservation(queue).orElse(null);
        long until;
        Reservation next;
        synchronized (this) {
            long now = now();
            long free = firstCallAfter(stored, now);
            if (free - now > RESERVE_AHEAD_OF_OTHER) {
                freeAt = free;
                return;
            }
            freeAt = LONG_AGO;
            nextCall = Math.max(nextCall, free);
            if (nextCall - now > RESERVE_AHEAD_OF_OTHER) {
                return;
            }
            until = Math.max(now, nextCall) + RESERVED;
            next = new Reservation(node, toMillis(until));
        }
        if (store.store().replaceReservation(queue, stored, next)) {
            synchronized (this) {
                held = next;
                heldUntil = until;
            }
        }
    }

    private long firstCallAfter(@Nullable Reservation stored, long now) {
        long millis = time.millis();
        if (stored == null || stored.node().equals(node) || stored.until() > millis + IMPLAUSIBLE_MILLIS) {
            return LONG_AGO;
        }
        return now + Math.max(LONG_AGO, MILLISECONDS.toNanos(stored.until() + CLOCK_MARGIN_MILLIS - millis)) + interval;
    }

    /** Rounds up. */
    private long toMillis(long instant) {
        long ahead = instant - now();
        return time.millis() + NANOSECONDS.toMillis(ahead) + 1;
    }

    /** The application's clock counts in milliseconds, so a shorter pause might not move it. */
    private void pause(long nanos) {
        time.linger(realTime ? nanos : Math.max(nanos, MILLISECONDS.toNanos(1)));
    }

    private final class GrantedTurn implements Turn {
        private boolean over;

        @Override
        public boolean take() {
            long begun = now();
            for (long before = LONG_AGO; ; ) {
                long wait;
                synchronized (RateLimiter.this) {
                    long now = now();
                    wait = nextCall - now;
                    boolean clockStands = !realTime && now == before;
                    if (over || now > heldUntil || (wait > 0 && (clockStands || nextCall - begun > LONGEST_WAIT))) {
                        drop();
                        return false;
                    }
                    if (wait <= 0) {
                        // A call that is late delays all later ones, or jobs would pile up here.
                        nextGrant += before == LONG_AGO ? 0 : -wait;
                        nextCall = now + interval;
                        drop();
                        return true;
                    }
                    before = now;
                }
                if (realTime && wait <= PARKING_ERROR) {
                    Thread.onSpinWait();
                } else {
                    pause(wait - PARKING_ERROR);
                }
            }
        }

        @Override
        public void drop() {
            synchronized (RateLimiter.this) {
                granted -= over ? 0 : 1;
                over = true;
            }
        }
    }
}
