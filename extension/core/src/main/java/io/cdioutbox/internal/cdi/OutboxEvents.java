package io.cdioutbox.internal.cdi;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Delivery;
import io.cdioutbox.DeliveryFailed;
import io.cdioutbox.QueueDispatched;
import io.cdioutbox.internal.context.CallerContext;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.publish.TransactionalWriter;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.transaction.JtaTransactions;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the application what the relay does, through CDI events whose observers cannot disturb it. */
final class OutboxEvents implements RelayListener {
    private static final System.Logger LOG = System.getLogger(OutboxEvents.class.getName());

    private final BeanManager beans;
    private final ContextPropagation contexts;
    private final CallerContext callers;
    private final JtaTransactions transactions;
    private final StoreRuntime store;
    private final TransactionalWriter writer;
    private final Map<String, CdiHandlerInvoker> invokers;
    private final Map<Class<?>, List<ObserverMethod<? super Object>>> observers = new ConcurrentHashMap<>();

    /** {@code invokers} go by the names of their handlers. */
    OutboxEvents(
            BeanManager beans,
            ContextPropagation contexts,
            JtaTransactions transactions,
            StoreRuntime store,
            TransactionalWriter writer,
            Map<String, CdiHandlerInvoker> invokers) {
        this.beans = beans;
        this.contexts = contexts;
        this.callers = new CallerContext(contexts.propagators(), beans);
        this.transactions = transactions;
        this.store = store;
        this.writer = writer;
        this.invokers = invokers;
    }

    @Override
    public void dispatched(String queue, int count) {
        tell(new QueueDispatched(queue, count), Map::of);
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        CdiHandlerInvoker invoker = requireNonNull(invokers.get(handler.name()));
        Delivery delivery = invoker.deliveryOf(row);
        tell(new DeliveryFailed(delivery, readable(invoker, delivery), cause, last), delivery::headers);
    }

    /** An ordinary {@code fire}, so that durable and transactional observers join the transaction. */
    @Override
    public void deadLettering(DeadLettered letter, String context) {
        // A handler of dead letters that fails would otherwise be sent its own, without end.
        if (!letter.type().equals(DeadLettered.class.getName())) {
            store.verifyAtCommit();
            if (!contexts.propagators().isEmpty()
                    && !beans.resolveObserverMethods(letter).isEmpty()) {
                // In the event's context the data source may lead to a second pool, which could not join.
                writer.join();
            }
            Runnable telling = () -> fireIn(context, letter);
            // Only an operator's thread has a context of its own. The relay's has none by now.
            boolean byOperator = letter.reason() == DeadLetter.Reason.SET_ASIDE;
            guarded(letter, () -> contexts.inRequest(byOperator ? () -> callers.suspendedFor(telling) : telling));
        }
    }

    /** What is stored for a durable observer has the event's context even if this thread cannot be given it. */
    private void fireIn(String context, DeadLettered letter) {
        Runnable fire = () -> beans.getEvent().fire(letter);
        try {
            contexts.inRequest(() -> Headers.read(context), () -> {
                boolean exact = contexts.capture().equals(context);
                guarded(letter, exact ? fire : () -> contexts.capturing(context, fire));
            });
        } catch (RuntimeException e) {
            LOG.log(
                    WARNING,
                    "The context of the dead letter " + letter.id() + " could not be restored, so plain"
                            + " observers of DeadLettered run with none:" + Causes.forLog(e));
            contexts.capturing(context, fire);
        }
    }

    /** The event is read anew, since the handler may have changed the copy that it got. */
    private static @Nullable Object readable(CdiHandlerInvoker invoker, Delivery delivery) {
        try {
            return invoker.read(delivery);
        } catch (RuntimeException | Error e) {
            return null;
        }
    }

    /** Notifies each observer by itself, in the order of their priorities, since {@code fire} stops at one that throws. */
    private void tell(Object event, Supplier<Map<String, String>> headers) {
        guarded(event, () -> {
            var all = observers.computeIfAbsent(event.getClass(), unused -> beans.resolveObserverMethods(event).stream()
                    .filter(observer -> !observer.isAsync())
                    .toList());
            if (!all.isEmpty()) {
                contexts.inRequest(
                        headers,
                        () -> all.forEach(observer ->
                                guarded(event, () -> transactions.leavingNoneOpen(() -> observer.notify(event)))));
            }
        });
    }

    private static void guarded(Object event, Runnable notification) {
        try {
            notification.run();
        } catch (Throwable e) {
            LOG.log(WARNING, "An observer of " + event.getClass().getSimpleName() + " failed:" + Causes.forLog(e));
        }
    }
}
