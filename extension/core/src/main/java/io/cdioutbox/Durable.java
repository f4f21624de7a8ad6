package io.cdioutbox;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an observer method a <em>handler</em>. Each event that it observes is stored in the transaction that fires it.
 * After the commit the outbox calls the handler on another thread, with a new transaction and request context. No
 * committed event is lost, even in a crash, and none from a rolled-back transaction is delivered.
 *
 * <pre>{@code
 * @Durable
 * void reserveStock(@Observes OrderPlaced event) {
 *     em.persist(new Reservation(event.orderId()));
 * }
 * }</pre>
 *
 * <p>What the handler writes through the outbox's data source, and what it fires, commits exactly once. What it does
 * elsewhere happens at least once, so pass {@link Delivery#id()} on as an idempotency key. If it throws, its writes
 * roll back and the event is retried after a growing delay. See also {@link PermanentFailure} and {@link RetryLater}.
 *
 * <p>Firing the event needs an active JTA transaction, and throws as {@link Outbox.Firing#fire()} describes. The
 * method's class must be a CDI bean. A declaration that would break a guarantee fails the deployment.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Durable {

    /**
     * The handler's name, stored with each event. The default looks like
     * {@code com.shop.Shipping#reserveStock(OrderPlaced)}, so it changes when you rename the class or the method.
     */
    String name() default "";

    /** Former names of this handler. Events that are stored under one of them are delivered to it. */
    String[] aliases() default {};

    /**
     * The queue, whose handlers share one order and one concurrency limit. By default each bean has its own, named
     * after its class. <b>A queue that you name runs one event at a time</b>, unless you also set {@link #ordering()}.
     */
    String queue() default "";

    /**
     * The {@linkplain Store store} whose database the handler writes to. By default it runs in the store that holds its
     * event. An event from another store crosses to this one first, in order and with its {@link Delivery#id()}, so the
     * handler's writes commit exactly once with no XA. The default queue then is {@code com.shop.Billing@billing}.
     */
    String store() default "";

    /** Which events must wait for one another. All handlers of a named queue must agree on it. */
    Ordering ordering() default Ordering.AUTO;

    /** The name of the event's member to order by, in place of its {@link OrderingKey}. */
    String key() default "";

    /**
     * Set it to false if the handler writes nothing to the database. It then runs without a transaction, and the outbox
     * deletes delivered events in groups. That is faster, but a crash repeats up to {@link #batchSize()} events, or one
     * for each running call if that is more.
     */
    boolean transactional() default true;

    /**
     * The number of failed attempts after which an event becomes a {@link DeadLetter}. By default an ordered event is
     * retried forever and blocks its lane, and any other event gets {@code outbox.retry.max-attempts}.
     */
    int maxAttempts() default 0;

    /** The most handler calls of this queue that run at once on one node. By default {@code outbox.concurrency}. */
    int concurrency() default 0;

    /**
     * The most calls of this queue in a second, a minute or an hour, such as {@code "10/s"}, {@code "30/m"} or
     * {@code "500/h"}. It holds for all nodes, stores and tenants together. Retries count, and a {@link Batch} is one
     * call. The calls are evenly spaced, and an event that waits for its turn takes no thread. By default there is no
     * limit.
     */
    String rate() default "";

    /** The most events in one {@link Batch}, or deleted as one group. By default {@code outbox.batch-size}. */
    int batchSize() default 0;

    /**
     * The most waiting events that may share one transaction, up to 1,000. The handler is still called once for each
     * event, in a request context of its own, but the group commits once. That is several times faster.
     *
     * <p>If one call fails, the whole group rolls back and its events run again one by one. So what the handler does
     * outside the database may be repeated because of another event. By default each event has its own transaction.
     */
    int eventsPerTransaction() default 0;
}
