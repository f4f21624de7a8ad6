package io.cdioutbox.internal.relay.schedule;

import static io.cdioutbox.internal.relay.schedule.RateClock.LONG_AGO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.store.Reservation;
import io.cdioutbox.internal.store.Time;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This node's right to call a queue that has a rate. A node calls only within a {@link Reservation}, and the next
 * node's begins one interval after that ends. So the rate holds whichever nodes own the queue's shards. Any thread may
 * call it. Instants are those of the {@link RateClock}.
 */
final class RateReservation {
    /** How long a reservation lasts. After a crash, the next node loses what is left of it. */
    private static final long RESERVED = SECONDS.toNanos(1);
    /** A reservation is longer by what the last took to store, up to this. Otherwise it might end before it is stored. */
    private static final long LONGEST_WRITE = SECONDS.toNanos(30);
    /** How long before its turn a node reserves. */
    private static final long AHEAD = MILLISECONDS.toNanos(250);
    /** A node that waits for another reserves earlier, so that they alternate. */
    private static final long AHEAD_OF_OTHER = SECONDS.toNanos(2);
    /** Two nodes' readings of the database's clock differ by up to a round trip. */
    private static final long CLOCK_MARGIN_MILLIS = 50;
    /** No node reserves this far ahead, so such a reservation is from before the clock was set back. */
    private static final long IMPLAUSIBLE_MILLIS = 60_000;
    /** Another node may give up its reservation early. */
    private static final long READ_AGAIN_AFTER = SECONDS.toNanos(10);

    private static final long RETRY_AFTER = SECONDS.toNanos(1);

    private final String queue;
    private final long interval;
    private final String node;
    private final StoreServices store;
    private final Time time;
    private final RateClock clock;

    private @Nullable Reservation held;
    private long heldFrom = LONG_AGO;
    private long heldUntil = LONG_AGO;
    /** When another node's reservation, which this node could not yet follow, allows a call. */
    private long freeAt = LONG_AGO;

    private long writeTook;
    private boolean storing;
    private boolean failing;
    /** When the last try to reserve ended, on the monotonic clock. */
    private long triedAt;

    private volatile boolean calibrated;

    /** {@code store} is the default store, which has the reservations. */
    RateReservation(String queue, long interval, String node, StoreServices store, RateClock clock) {
        this.queue = queue;
        this.interval = interval;
        this.node = node;
        this.store = store;
        this.clock = clock;
        time = store.time();
    }

    /** The first instant at which the calls of other nodes allow one, as far as this node knows. */
    synchronized long notBefore() {
        return Math.max(heldFrom, freeAt);
    }

    synchronized boolean covers(long instant) {
        return heldFrom <= instant && instant <= heldUntil;
    }

    synchronized boolean hasEnded(long now) {
        return now > heldUntil;
    }

    /** Whether the last try to reserve failed. */
    synchronized boolean isFailing() {
        return failing;
    }

    synchronized boolean isStoring() {
        return storing;
    }

    /** Reserves or extends if the turn is near. {@code nextCall} is when this node's own last call allows another. */
    synchronized void addRenewal(List<Task> tasks, long nextCall) {
        long now = clock.now();
        long turn = Math.max(now, Math.max(nextCall, notBefore()));
        long sinceTry = time.nanos() - triedAt;
        boolean due =
                freeAt == LONG_AGO ? turn - now <= AHEAD : turn - now <= AHEAD_OF_OTHER || sinceTry > READ_AGAIN_AFTER;
        if (due && heldUntil - turn < RESERVED / 2 && !storing && (!failing || sinceTry > RETRY_AFTER)) {
            tasks.add(storeTask(() -> reserve(nextCall), this::endReserving));
        }
    }

    /** Shortens the reservation to the last call in it, so that no turn is lost unused. It allows no further call. */
    synchronized void addRelease(List<Task> tasks, long nextCall) {
        Reservation ending = held;
        if (ending != null && !storing) {
            held = null;
            heldUntil = LONG_AGO;
            long lastCall = clock.toMillis(Math.max(nextCall, heldFrom) - interval);
            var shortened = new Reservation(node, Math.min(ending.until(), lastCall));
            tasks.add(storeTask(
                    () -> store.store().replaceReservation(queue, ending, shortened), failure -> endStoring()));
        }
    }

    private Task storeTask(Runnable statements, Consumer<@Nullable Throwable> ending) {
        storing = true;
        return new Task(store.outage(), "The reservation of a rate", statements, ending);
    }

    synchronized void endStoring() {
        storing = false;
    }

    private synchronized void endReserving(@Nullable Throwable failure) {
        storing = false;
        failing = failure != null;
        triedAt = time.nanos();
    }

    /** If another node is faster, this changes nothing, and the planner has it run again. */
    private void reserve(long nextCall) {
        if (!calibrated) {
            // The default store may not have been polled yet.
            long askedAt = time.nanos();
            time.calibrate(store.store().summary().databaseTime(), askedAt);
            calibrated = true;
        }
        Reservation stored = store.store().reservation(queue).orElse(null);
        long free = firstCallAfter(stored);
        long until;
        synchronized (this) {
            long now = clock.now();
            if (free - now > AHEAD_OF_OTHER) {
                freeAt = free;
                return;
            }
            freeAt = LONG_AGO;
            heldFrom = Math.max(heldFrom, free);
            long turn = Math.max(now, Math.max(nextCall, heldFrom));
            if (turn - now > AHEAD_OF_OTHER) {
                return;
            }
            until = turn + RESERVED + writeTook;
        }
        var next = new Reservation(node, clock.toMillis(until));
        long writtenAt = time.nanos();
        if (store.store().replaceReservation(queue, stored, next)) {
            synchronized (this) {
                held = next;
                heldUntil = until;
                writeTook = Math.min(time.nanos() - writtenAt, LONGEST_WRITE);
            }
        }
    }

    private long firstCallAfter(@Nullable Reservation stored) {
        if (stored == null || stored.node().equals(node) || stored.until() > time.millis() + IMPLAUSIBLE_MILLIS) {
            return LONG_AGO;
        }
        return clock.fromMillis(stored.until() + CLOCK_MARGIN_MILLIS) + interval;
    }
}
