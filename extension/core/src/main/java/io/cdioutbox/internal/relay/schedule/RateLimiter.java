package io.cdioutbox.internal.relay.schedule;

import static io.cdioutbox.internal.relay.schedule.RateClock.LONG_AGO;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.relay.delivery.Turn;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.List;

/**
 * Spaces this node's calls of one queue, in all stores together, within its {@link RateReservation}. The planner starts
 * a job shortly before its turn, and the worker takes the turn just before it calls the handler. Any thread may call
 * it. Instants are those of the {@link RateClock}.
 */
final class RateLimiter {
    /** A job needs about this long to reach its handler. */
    private static final long LEAD = MILLISECONDS.toNanos(2);
    /** A turn that is further away is left to the ticks, and no thread waits for it. */
    private static final long LONGEST_WAIT = 2 * Time.TICK.toNanos();
    /** A parked thread wakes up to this late, which at 1,000 calls a second would cost a tenth of them. */
    private static final long PARKING_ERROR = MICROSECONDS.toNanos(100);

    private static final long LONGEST_WAIT_OF_DISPATCH = SECONDS.toNanos(2);

    final RateReservation reservation;

    private final long interval;
    private final long lead;
    private final RateClock clock;
    private final Outage outage;

    /** One interval after this node's last call. */
    private long nextCall = LONG_AGO;
    /** The jobs that have a turn and have not taken it. */
    private int granted;
    /** The turn of the job after those. */
    private long nextGrant = LONG_AGO;

    private boolean waiting;
    private long waitedAt = LONG_AGO;

    RateLimiter(String queue, Duration interval, String node, StoreServices defaultStore) {
        this.interval = interval.toNanos();
        clock = new RateClock(defaultStore.time());
        lead = clock.realTime ? LEAD : 0;
        outage = defaultStore.outage();
        reservation = new RateReservation(queue, this.interval, node, defaultStore, clock);
    }

    private long earliestCall() {
        return Math.max(nextCall, reservation.notBefore());
    }

    private long nextTurn() {
        return Math.max(earliestCall(), granted > 0 ? nextGrant : LONG_AGO);
    }

    /** Whether a job may start now. */
    synchronized boolean hasTurn() {
        long now = clock.now();
        long turn = nextTurn();
        return turn - lead <= now && reservation.covers(Math.max(now, turn));
    }

    synchronized long untilTurn() {
        return nextTurn() - clock.now();
    }

    /** A dispatch waits for a turn that comes soon, unless the application's clock decides when it comes. */
    boolean isWorthWaitingFor() {
        return untilTurn() <= (clock.realTime ? LONGEST_WAIT_OF_DISPATCH : 0);
    }

    /** Gives the next turn to a job. */
    synchronized Turn grant() {
        nextGrant = Math.max(clock.now(), nextTurn()) + interval;
        granted++;
        return new GrantedTurn();
    }

    /** Adds what a queue needs whose rows wait for a turn: a reservation, and a timer that is finer than the ticks. */
    synchronized void addTasks(List<Task> tasks, boolean rowsWait) {
        if (!rowsWait && granted == 0) {
            return;
        }
        reservation.addRenewal(tasks, nextCall);
        long now = clock.now();
        long wait = nextTurn() - lead - now;
        // A test's clock may stand still, and then one wait is enough to find that out.
        if (rowsWait && wait > 0 && wait <= LONGEST_WAIT && !waiting && now != waitedAt) {
            waiting = true;
            waitedAt = now;
            tasks.add(new Task(outage, null, () -> clock.pause(wait), failure -> endWait()));
        }
    }

    /** Gives back a reservation that is no longer needed. This lock keeps a call from starting meanwhile. */
    synchronized void addRelease(List<Task> tasks, boolean nodeWantsWork) {
        if (!nodeWantsWork || (granted == 0 && reservation.hasEnded(clock.now()))) {
            reservation.addRelease(tasks, nextCall);
        }
    }

    /** Forgets the tasks and jobs that an {@link Error} has cut off. None of them may be under way. */
    synchronized void reset() {
        reservation.endStoring();
        waiting = false;
        granted = 0;
    }

    private synchronized void endWait() {
        waiting = false;
    }

    private final class GrantedTurn implements Turn {
        private boolean over;

        @Override
        public boolean take() {
            long begun = clock.now();
            for (long before = LONG_AGO; ; ) {
                long wait;
                synchronized (RateLimiter.this) {
                    long now = clock.now();
                    long earliest = earliestCall();
                    wait = earliest - now;
                    boolean clockStands = !clock.realTime && now == before;
                    boolean tooFar = wait > 0 && (clockStands || earliest - begun > LONGEST_WAIT);
                    if (over || tooFar || !reservation.covers(Math.max(now, earliest))) {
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
                if (clock.realTime && wait <= PARKING_ERROR) {
                    Thread.onSpinWait();
                } else {
                    clock.pause(wait - PARKING_ERROR);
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
