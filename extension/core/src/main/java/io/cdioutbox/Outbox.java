package io.cdioutbox;

import java.lang.annotation.Annotation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fires events with options, and inspects and repairs the stored ones. Inject it; any thread may call it.
 *
 * <pre>{@code
 * boolean isNew = outbox.event(payment).id(webhookId).fire();
 * long replayed = outbox.deadLetters(Filter.all().queue("payments")).replay();
 * }</pre>
 *
 * <p>Only {@link #event firing} needs a JTA transaction. Queries and changes join the caller's transaction if there is one, and
 * otherwise commit on their own. They throw an unchecked exception if the database cannot be used. A method that takes
 * a {@link Filter} throws {@link IllegalArgumentException} for a handler or a queue that nothing knows.
 */
@ProvidedByOutbox
public interface Outbox {

    /** Prepares to fire an event with options. Nothing happens until you call {@link Firing#fire()}. */
    Firing event(Object event);

    /**
     * Fires the event in a broker's message, unless a message with its id was received within
     * {@code outbox.event-id.retention}. It is part of the caller's transaction if there is one, and otherwise commits on
     * its own. Acknowledge the message only after that commit.
     *
     * <pre>{@code
     * outbox.receive(KafkaMessages.from(record), OrderPlaced.class);
     * }</pre>
     *
     * <p>If the event has an {@link EventId}, that counts in place of the message's id. The event keeps the message's key,
     * time and trace. It is not {@linkplain Published published} again.
     *
     * @param type the event's class, or a supertype of it. The message can name no other class.
     * @return false for a duplicate, in which case no observer was notified
     * @throws UnreadableMessage if the message is no CloudEvent, or holds no event of this type that this version of the
     *     application can read
     * @throws IllegalArgumentException if a tenant's message would go to another tenant's store, or if there are tenants
     *     and it would go to a store that is no tenant's and was not chosen with {@link #in}
     */
    boolean receive(BrokerMessage message, Class<?> type);

    /**
     * Removes every handler's copy of the event that was fired with {@link Firing#replacing this name}, unless it has
     * been acknowledged. It is part of the caller's transaction if there is one, and sees what that has fired. It makes
     * no dead letter, and fires nothing.
     *
     * <pre>{@code
     * outbox.cancel(PaymentOverdue.class, orderId);
     * }</pre>
     *
     * <p>For each copy, either the cancel commits or its handler's transaction does, never both. What a running handler
     * does outside the database may still happen. A handler that calls this keeps the copy that it is handling.
     *
     * @param type the class of the event itself, and not a supertype
     * @return whether there was a copy to remove
     * @throws IllegalArgumentException if the type is abstract, or the name is null or has no stable text
     * @throws IllegalStateException if the caller's transaction has ended, as in a plain {@code AFTER_SUCCESS} observer
     */
    boolean cancel(Class<?> type, Object name);

    /**
     * The store that this outbox acts on. With a {@link Store} qualifier, or from {@link #in}, that is fixed. Otherwise
     * it is the store that an event would go to now: the running handler's, the current tenant's, or the default one.
     */
    StoreId store();

    /** The default store, the named stores, and then the tenants that this node knows. */
    List<StoreId> stores();

    /**
     * Returns an outbox that acts on one store, whatever the calling thread's tenant is.
     *
     * @throws IllegalArgumentException if there is no such store or tenant
     */
    Outbox in(StoreId store);

    /**
     * Delivers the due events of the named queues, or of all if you name none, and waits until that is done. It works
     * even if {@code outbox.worker.enabled} is false. It delivers only committed events, and leaves out those that
     * another running node owns. A handler's exception is returned in the result, and not thrown.
     *
     * @return one result for each queue, in the order given
     * @throws IllegalArgumentException if no handler of this application is in a named queue
     * @throws IllegalStateException if it is called from a handler or while an EAR starts on Payara; or if it is cut
     *     short by an interrupt, a shutdown, a suspension, a database outage or a stuck handler. No event is lost.
     */
    List<DispatchResult> dispatch(String... queues);

    /** Counts the stored events of the whole cluster. Each call scans the tables. */
    Statistics statistics();

    /** Describes this node's handlers, and what slows each queue. It is quick, however many events are stored. */
    OutboxStatus status();

    /**
     * Reports what needs attention. It returns within about half a second, even if the database hangs. Its counts are
     * cached, and the longer they take to compute, the older they may be.
     *
     * <p>It covers all stores, unless this outbox is fixed to one or the calling thread has a current tenant.
     */
    Health health();

    /**
     * Selects events that have not been delivered yet, including those that the caller's transaction has fired.
     *
     * @throws IllegalArgumentException if the filter has a reason or a cause
     */
    Waiting waiting(Filter filter);

    /**
     * Selects dead letters.
     *
     * @throws IllegalArgumentException if the filter has a state
     */
    DeadLetters deadLetters(Filter filter);

    /**
     * Selects delivered events. The outbox keeps them only if {@code outbox.history.enabled} is set.
     *
     * @throws IllegalArgumentException if the filter has a state, a reason or a cause
     */
    History history(Filter filter);

    /**
     * Permanently deletes the events that match from this store's waiting events, dead letters, history and archive
     * table. That includes what the caller's transaction has fired, and events that move between those tables meanwhile.
     * It fires no {@link DeadLettered}. If a handler is running for one of the events, its transaction rolls back, unless
     * that is the caller's.
     *
     * <pre>{@code
     * Erasure erased = outbox.erase(Filter.all().payloadContaining(customerId.toString()));
     * }</pre>
     *
     * <p>Unless the caller has a transaction, each part of up to 256 events commits on its own. If this method throws,
     * some events may be left: call it again, in a new transaction.
     *
     * @throws IllegalArgumentException if the filter has no condition, has a blank text, or has a state, a reason or a
     *     cause
     * @throws IllegalStateException if it could not delete an event, because that had moved
     */
    Erasure erase(Filter filter);

    /**
     * Stops delivery from a queue on every node, across restarts, until it is resumed. Running handlers finish, and new
     * events are still stored. In a transaction, the pause begins at the commit.
     *
     * @throws IllegalArgumentException if {@link #statistics()} lists no such queue
     */
    void pause(String queue);

    /**
     * Ends a {@link #pause}, or the wait that a {@link RetryLater} asked for. It does nothing if there is neither.
     *
     * @throws IllegalArgumentException if {@link #statistics()} lists no such queue
     */
    void resume(String queue);

    /** An event and its options, all of which are optional. It is not thread-safe. */
    @ProvidedByOutbox
    interface Firing {

        /** Skips the event if it is a duplicate, as {@link EventId} does. Null leaves the event's own id in use. */
        Firing id(@Nullable Object id);

        /** Orders the event by this key, in place of its {@link OrderingKey}. Null is a key like any other. */
        Firing key(@Nullable Object key);

        /** Sets what {@link Delivery#firedAt()} returns. It has no effect on the order. */
        Firing occurredAt(Instant time);

        /** Delays the event until this time. It blocks no other event meanwhile, and then joins the end of its lane. */
        Firing notBefore(Instant time);

        /**
         * As {@link #notBefore}, counted from {@link #fire()} on the outbox's clock. If you give both, the later one applies.
         *
         * @throws IllegalArgumentException if it is negative
         */
        Firing delay(Duration delay);

        /**
         * Names the event, so that for each handler it replaces a waiting event of the same class and name, and so that
         * {@link Outbox#cancel} finds it. The event that commits last is kept. A call that is running for an earlier
         * one may still commit, but not after this one. A name becomes text as an {@link OrderingKey} does.
         *
         * @throws IllegalArgumentException if the name is null, or has no stable text
         */
        Firing replacing(Object name);

        /** Stores the event for the handler with this name or alias, and notifies no other observer. */
        Firing onlyFor(String handler);

        /** Fires with these qualifiers, as {@code Event.select} does. */
        Firing qualifiers(Annotation... qualifiers);

        /**
         * Fires the event as {@code Event.fire} does. It is stored for its handlers if and only if the current JTA
         * transaction commits. If it cannot be stored, this method throws and marks the transaction for rollback.
         *
         * @return false if the event's id is a duplicate, in which case no observer was notified
         * @throws IllegalStateException if the event has a handler or an id, and no transaction is active
         * @throws IllegalArgumentException if the event is too large, would not be read back unchanged or lacks a key
         *     that its queue needs, or if {@link #onlyFor} names no handler of it
         */
        boolean fire();
    }

    /**
     * The entries that match a filter. Each call queries the database again.
     *
     * @param <T> the type of the entries
     */
    @ProvidedByOutbox
    interface Selection<T> {

        /** The number of entries. */
        long count();

        /** All entries, oldest first. If they may not fit in memory, use {@link #stream()}. */
        default List<T> list() {
            return stream().toList();
        }

        /** All entries, oldest first. The stream reads one page at a time, and need not be closed. */
        default Stream<T> stream() {
            Function<@Nullable String, Page<T>> from = cursor -> page(Page.Sort.OLDEST, Page.MAX_SIZE, cursor);
            return Stream.iterate(
                            from.apply(null),
                            Objects::nonNull,
                            page -> page.next() == null ? null : from.apply(page.next()))
                    .flatMap(page -> page.items().stream());
        }

        /**
         * Reads up to {@code size} entries, and at most {@link Page#MAX_SIZE}.
         *
         * @param cursor null for the first page, and otherwise the previous page's {@link Page#next()}
         * @throws IllegalArgumentException if the size is below 1, or the cursor is invalid
         */
        Page<T> page(Page.Sort sort, int size, @Nullable String cursor);

        /** Like {@link #page}, but reads no payloads: each {@link StoredEvent#payload()} is empty. */
        Page<T> pageWithoutPayloads(Page.Sort sort, int size, @Nullable String cursor);
    }

    /**
     * A progress callback that also runs inside each transaction of a change, for example to write an audit trail. Pass
     * it to any method of {@link Waiting}, {@link DeadLetters} or {@link History} that takes a {@link LongConsumer}.
     */
    interface Progress extends LongConsumer {

        /**
         * Called in the transaction that has just changed this many events, at least one. If it throws, the change
         * stops and that transaction rolls back. If the caller began the transaction, the caller must roll it back.
         */
        void beforeCommit(int count);
    }

    /**
     * Events that have not been delivered yet.
     *
     * <p>A change is made in parts of up to 256 events. Unless the caller has a transaction, each part commits on its
     * own. After each part, {@code progress} gets the count so far, and can stop the change by throwing. If some events
     * cannot be changed because delivery keeps moving them, the method changes the others and then throws
     * {@link IllegalStateException}.
     */
    @ProvidedByOutbox
    interface Waiting extends Selection<WaitingEvent> {

        /**
         * Makes events that wait for a retry due now, and returns their number. It ends a {@link Firing#notBefore}
         * delay only if the filter has an id or the state {@code DELAYED}. Due and running events are left alone.
         */
        default long retryNow() {
            return retryNow(count -> {});
        }

        /** Like {@link #retryNow()}, and reports its progress. */
        long retryNow(LongConsumer progress);

        /**
         * Turns the events into dead letters, so that their lanes move on, and returns their number. It fires
         * {@link DeadLettered} for each. If a handler is running for one of them, its transaction rolls back.
         */
        default long setAside() {
            return setAside(count -> {});
        }

        /** Like {@link #setAside()}, and reports its progress. */
        long setAside(LongConsumer progress);

        /** The lanes whose first event is in this selection and has failed. */
        Selection<BlockedLane> blockedLanes();

        /** The same events, each with the first event of its lane. A page costs one more look-up for each lane. */
        Selection<LanePosition> positions();
    }

    /** Delivered events. An event has one entry for each of its handlers. */
    @ProvidedByOutbox
    interface History extends Selection<DeliveredEvent> {
        /**
         * Stores these events for another handler, and returns their number. They join the ends of that handler's lanes,
         * each with a new {@link Delivery#id()}. Events that shared a lane keep the order in which it delivered them, to
         * the millisecond. Otherwise they are in the order of their firing.
         *
         * <p>The handler gets each event once, however many entries it has. So this skips the events that an earlier call
         * has stored, and those that were stored for the handler when they were fired. It also skips the types that the
         * handler does not observe, and named events, which may have been cancelled or replaced. The change is made in
         * parts, as described for {@link Waiting}. After a failure, call it again.
         *
         * @param handler the name or an alias of one of this application's handlers
         * @throws IllegalArgumentException if there is no such handler; if the filter has a type that it does not
         *     observe; or if it observes a qualifier, which the history does not record, and the filter has no handler,
         *     queue or id
         */
        default long replayTo(String handler) {
            return replayTo(handler, count -> {});
        }

        /** Like {@link #replayTo(String)}, and reports its progress. */
        long replayTo(String handler, LongConsumer progress);
    }

    /** Dead letters. A change is made in parts and reports its progress as described for {@link Waiting}. */
    @ProvidedByOutbox
    interface DeadLetters extends Selection<DeadLetter> {

        /**
         * Puts the events back at the end of their lanes, and returns their number. Each keeps its
         * {@link Delivery#id()}, and its count of attempts starts again.
         */
        default long replay() {
            return replay(count -> {});
        }

        /** Like {@link #replay()}, and reports its progress. */
        long replay(LongConsumer progress);

        /** Deletes the dead letters permanently, and returns their number. */
        default long discard() {
            return discard(count -> {});
        }

        /** Like {@link #discard()}, and reports its progress. */
        long discard(LongConsumer progress);

        /** Groups the dead letters by cause, the largest group first. It reads the failure of every one. */
        List<DeadLetter.Cause> causes();
    }
}
