package io.cdioutbox;

import java.lang.annotation.Annotation;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The injectable face of the outbox: firing with options, delivery on demand, and what an operator needs. */
@ProvidedByOutbox
public interface Outbox {

    /**
     * Begins to fire an event with options.
     *
     * <pre>{@code
     * boolean isNew = outbox.event(payment).id(webhookId).notBefore(tomorrow).fire();
     * }</pre>
     */
    Firing event(Object event);

    /**
     * Delivers what is due in the named queues, or in all, and waits until that is done. It works with the worker off
     * too. What another live node owns is left to that node.
     *
     * @return a result for each queue, in the order asked for
     * @throws IllegalArgumentException if a queue is unknown
     */
    List<DispatchResult> dispatch(String... queues);

    /** Counts what is stored, for the whole cluster. */
    Statistics statistics();

    /**
     * Tells what needs attention, within about half a second even when the database hangs. Its counts may be older
     * than those of {@link #statistics()}, the more so the more is stored.
     */
    Health health();

    /** Selects among the events that have yet to be delivered. */
    Waiting waiting(Filter filter);

    /** Selects among the dead letters. */
    DeadLetters deadLetters(Filter filter);

    /** Selects among the delivered events, which are kept only with {@code outbox.history.enabled}. */
    Selection<DeliveredEvent> history(Filter filter);

    /** Stops a queue on every node, across restarts, until it is resumed. Running handlers finish. */
    void pause(String queue);

    /** Ends a {@link #pause}, and the wait that a {@link RetryLater} asked for. */
    void resume(String queue);

    /** An event and its options, each of which may be left out. */
    @ProvidedByOutbox
    interface Firing {

        /** Skips the event if one of its type was fired with this id, as {@link EventId} does. */
        Firing id(@Nullable Object id);

        /** Orders the event by this key, in place of its own. */
        Firing key(@Nullable Object key);

        /** Sets what {@link Delivery#firedAt()} gives. It has no effect on order. */
        Firing occurredAt(Instant time);

        /** Holds the event back until this time, when it joins the end of its lane. */
        Firing notBefore(Instant time);

        /** Stores the event for the handler with this name or alias, and notifies no other observer. */
        Firing onlyFor(String handler);

        /** Fires with these qualifiers, as {@code Event.select} does. */
        Firing qualifiers(Annotation... qualifiers);

        /**
         * Fires the event in the current transaction.
         *
         * @return false if its id is a duplicate: then no observer was notified
         */
        boolean fire();
    }

    /**
     * The entries that match a filter, at the time of each call.
     *
     * @param <T> the type of the entries
     */
    @ProvidedByOutbox
    interface Selection<T> {

        /** The number of entries. */
        long count();

        /** All entries, oldest first. Where they may not fit in memory, use {@link #stream()}. */
        default List<T> list() {
            return stream().toList();
        }

        /** All entries, oldest first, read a page at a time as they are asked for. It needs no closing. */
        default Stream<T> stream() {
            Function<@Nullable String, Page<T>> from = cursor -> page(Page.Sort.OLDEST, Page.MAX_SIZE, cursor);
            return Stream.iterate(
                            from.apply(null),
                            Objects::nonNull,
                            page -> page.next() == null ? null : from.apply(page.next()))
                    .flatMap(page -> page.items().stream());
        }

        /**
         * Up to {@code size} entries, and no more than {@link Page#MAX_SIZE}, from the start or from an earlier page's
         * {@link Page#next()}. Only a page whose {@code next()} is null is the last, however short it is.
         *
         * @throws IllegalArgumentException if the cursor is damaged
         */
        Page<T> page(Page.Sort sort, int size, @Nullable String cursor);

        /** As {@link #page}, but the payloads stay in the database: each {@link StoredEvent#payload()} is empty. */
        Page<T> pageWithoutPayloads(Page.Sort sort, int size, @Nullable String cursor);
    }

    /**
     * A {@code progress} that also takes part in each transaction of a change, to keep an audit trail or a limit.
     * Every change takes one in place of a plain {@link LongConsumer}.
     */
    interface Progress extends LongConsumer {

        /**
         * Called in the transaction that has just changed this many events, at least one. If it throws, the change ends
         * and that transaction rolls back. One that the caller began is the caller's to roll back.
         */
        void beforeCommit(int count);
    }

    /**
     * Events that have yet to be delivered.
     *
     * <p>A change of many goes in parts. After each, {@code progress} is given the count so far; if it throws, the
     * change ends there. If events move so fast that some cannot be changed, the others are, and the call ends with an
     * {@link IllegalStateException} that counts both.
     */
    @ProvidedByOutbox
    interface Waiting extends Selection<WaitingEvent> {

        /**
         * Ends each event's backoff, and returns how many it ended. A delay ends only if the filter has an id or the
         * state {@link WaitingEvent.State#DELAYED}. An event that is due already, or running, is left alone.
         */
        default long retryNow() {
            return retryNow(count -> {});
        }

        /** As {@link #retryNow()}, with its progress. */
        long retryNow(LongConsumer progress);

        /**
         * Makes each event a dead letter, so that its lane moves on, and returns how many there were. It wins over a
         * running attempt, whose writes roll back.
         */
        default long setAside() {
            return setAside(count -> {});
        }

        /** As {@link #setAside()}, with its progress. */
        long setAside(LongConsumer progress);

        /** The lanes whose head is one of these events, and has failed. */
        Selection<BlockedLane> blockedLanes();
    }

    /** Dead letters. A change tells its {@code progress} as one of {@link Waiting} does. */
    @ProvidedByOutbox
    interface DeadLetters extends Selection<DeadLetter> {

        /** Puts each at the end of its lane with no attempts used, and returns how many there were. */
        default long replay() {
            return replay(count -> {});
        }

        /** As {@link #replay()}, with its progress. */
        long replay(LongConsumer progress);

        /** Deletes each for good, and returns how many there were. */
        default long discard() {
            return discard(count -> {});
        }

        /** As {@link #discard()}, with its progress. */
        long discard(LongConsumer progress);

        /** All of these letters grouped by cause, the largest group first. It reads the failure of each. */
        List<DeadLetter.Cause> causes();
    }
}
