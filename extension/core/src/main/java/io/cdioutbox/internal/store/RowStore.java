package io.cdioutbox.internal.store;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows, as the relay needs them. Each method joins the calling thread's transaction if there is one, is atomic
 * otherwise, and throws {@link StoreException}. A change applies only to a row that still has the revision that was
 * read, and returns whether it did. Times are milliseconds since the epoch.
 */
public interface RowStore {

    /** All that a poll needs, at a cost that does not grow with the backlog: one statement while the table is empty. */
    Summary summary();

    /** The unordered rows of these shards from an id on, lowest id first, without those of the skipped handlers. */
    List<Row> readUnordered(String queue, long firstId, Shards shards, Set<String> skippedHandlers, int limit);

    /** The first rows of a range of ordered lanes, by lane and then id, from one snapshot. */
    List<Row> readRange(String queue, long firstLane, long lastLane, int limit);

    /** The first rows of the given ordered lanes, which ascend, by lane and then id; each lane from one snapshot. */
    List<Row> readLanes(String queue, List<Long> lanes, int limit);

    /** Whether the database has a statement for {@link #readPages}. */
    boolean readsManyQueuesAtOnce();

    /** The rows of each page, from one snapshot. No two pages are of the same queue. */
    List<Row> readPages(List<QueuePage> pages);

    /**
     * Of the lanes' heads and the unordered rows that may run now, those that have been able to for longest. It may read
     * the whole queue.
     */
    List<Row> readOldest(String queue, Shards shards, long now, int limit);

    /** As {@link #readOldest}, but those with no failed attempt, highest id first. */
    List<Row> readNewest(String queue, Shards shards, long now, int limit);

    /** The body of a row, unless the row is gone. */
    Optional<Body> body(Row row);

    /**
     * Marks the calling thread's transaction. The result, called once, checks that it is still the same transaction.
     * After a deadlock some databases roll back and go on in a new one, which code that catches the error cannot see.
     */
    BooleanSupplier markTransaction();

    /**
     * Has the database end the calling thread's transaction if it is left idle for longer than a call may take.
     * PostgreSQL would let a {@code REQUIRES_NEW} method wait for ever for a row that an earlier event has locked.
     */
    default void limitIdleTime(Duration longestCall) {}

    /** Whether a named row that is gone was replaced by one with no delay, and could still be acknowledged. */
    boolean mayRunReplaced(Row row);

    /**
     * Deletes those rows of one queue that are unchanged, and returns whether all were. A row that was replaced counts
     * as unchanged, once, until a later one of its name is acknowledged or cancelled.
     *
     * @param ifReplaced runs for each such row while its name is locked, and may throw
     */
    boolean acknowledge(List<Row> rows, Runnable ifReplaced);

    default boolean acknowledge(List<Row> rows) {
        return acknowledge(rows, () -> {});
    }

    /** Sets or clears {@link Row#startedBy()} in rows of one queue, keeping their revisions. */
    boolean markStarted(List<Row> rows, @Nullable String node);

    /**
     * Stores the frames of a failure once for all rows, and returns the shorter failure that refers to them. Call it
     * outside any transaction, just before {@link #postpone} or {@link #deadLetter}.
     *
     * @param isFrame tests a line of the trace. What it accepts outlives the row.
     */
    default Failure shareFrames(Failure failure, Predicate<String> isFrame) {
        return failure;
    }

    /**
     * Records a failed attempt: raises the attempts and the revision, and clears {@code startedBy}. An ordered row
     * stays in its lane, and an unordered one is parked.
     */
    boolean postpone(Row row, Failure failure, long dueAt);

    /** As {@link #postpone}, but the attempts and the latest failure stay as they are. */
    boolean holdEvent(Row row, long dueAt);

    /** Records a last failed attempt, and makes the row, which has its body, a dead letter. */
    boolean deadLetter(Row row, Failure failure, DeadLetter.Reason reason);

    /**
     * Moves up to {@code limit} parked rows that are due to the ends of their lanes, earliest first, with new ids.
     * Several nodes may try at once: each row moves once.
     */
    Promotion promote(String queue, long now, int limit);

    /** Holds a queue until the given time, unless it is held for longer already. */
    void hold(String queue, long until);

    /** The latest reservation of a queue that has a rate. */
    Optional<Reservation> reservation(String queue);

    /** Stores a reservation if the latest is still the expected one, or if there still is none. */
    boolean replaceReservation(String queue, @Nullable Reservation expected, Reservation next);

    /** Every place in which a handler has rows, parked ones included. It may read the whole table. */
    Set<HandlerPlacement> placements();

    /** Whether an ordered lane has a row for one of these handlers with an id below {@code id}. */
    boolean hasEarlier(String queue, long lane, Set<String> handlers, long id);

    /**
     * What a poll finds.
     *
     * @param databaseTime the database's clock
     * @param occupied the queues that have any row
     * @param heldUntil the end of each queue's hold: {@link #PAUSED} for a paused one
     */
    record Summary(long databaseTime, Set<String> occupied, Map<String, Long> heldUntil) {
        public static final long PAUSED = Long.MAX_VALUE;
    }

    /**
     * What a promotion did.
     *
     * @param moved the rows that this call moved
     * @param nextDue when the earliest row that is still parked is due, or {@link Long#MAX_VALUE}
     */
    record Promotion(int moved, long nextDue) {}
}
