package io.cdioutbox.internal.cdi;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Delivery;
import io.cdioutbox.DeliveryFailed;
import io.cdioutbox.QueueDispatched;
import io.cdioutbox.internal.cdi.broker.Publications;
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
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.EventContext;
import jakarta.enterprise.inject.spi.EventMetadata;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fires the outbox's own CDI events for one store, such as {@link DeliveryFailed}. An observer that throws is only logged. */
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
        notifyObservers(new QueueDispatched(queue, count), Map::of);
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        CdiHandlerInvoker invoker = requireNonNull(invokers.get(handler.name()));
        Delivery delivery = invoker.deliveryOf(row);
        notifyObservers(new DeliveryFailed(delivery, readOrNull(invoker, delivery), cause, last), delivery::headers);
    }

    @Override
    public void inContextOf(Row row, Runnable work) {
        contexts.asFarAsRestored(RowDelivery.headersOf(row), work);
    }

    /** An ordinary {@code fire}, so that durable and transactional observers join the transaction. */
    @Override
    public void deadLettering(DeadLettered letter, String context) {
        // Without this, a failing handler of dead letters would be sent its own dead letters forever.
        if (!letter.type().equals(DeadLettered.class.getName())) {
            store.verifyAtCommit();
            if (!contexts.propagators().isEmpty() && !observersOf(letter).isEmpty()) {
                // Take the connection now. In the event's context, a routing data source may lead to a second pool,
                // which could not join the transaction.
                writer.join(store);
            }
            Runnable firing = () -> fireIn(context, letter);
            // An operator's thread has a context of its own, which must be removed first. A worker has none.
            boolean byOperator = letter.reason() == DeadLetter.Reason.SET_ASIDE;
            if (byOperator) {
                // This fails the operator's call if the tenant cannot be entered. Observers must not run under another.
                contexts.inRequest(() -> contexts.underTenant(() -> {}));
            }
            logFailure(letter, () -> contexts.inRequest(byOperator ? () -> callers.suspendedFor(firing) : firing));
        }
    }

    /**
     * Fires the letter in its event's context. A row that is stored for it gets that context even if restoring it
     * fails.
     */
    private void fireIn(String context, DeadLettered letter) {
        Runnable fire = () -> beans.getEvent().select(Default.Literal.INSTANCE).fire(letter);
        try {
            contexts.inRequest(() -> Headers.read(context), () -> {
                boolean exact = contexts.capture().equals(context);
                logFailure(letter, exact ? fire : () -> contexts.capturing(context, fire));
            });
        } catch (RuntimeException e) {
            LOG.log(
                    WARNING,
                    "The context of the dead letter " + letter.id() + " could not be restored, so plain"
                            + " observers of DeadLettered run with none:" + Causes.forLog(e));
            fireWithoutContext(() -> contexts.capturing(context, fire));
        }
    }

    /** Durable observers must get the letter, even if it is the tenant that cannot be entered. */
    private void fireWithoutContext(Runnable fire) {
        var entered = new AtomicBoolean();
        try {
            contexts.underTenant(() -> {
                entered.set(true);
                fire.run();
            });
        } catch (RuntimeException e) {
            if (entered.get()) {
                throw e;
            }
            fire.run();
        }
    }

    /** Reads the event again, since the handler may have changed its copy. Returns null if it cannot be read. */
    private static @Nullable Object readOrNull(CdiHandlerInvoker invoker, Delivery delivery) {
        try {
            return invoker.read(delivery);
        } catch (RuntimeException | Error e) {
            return null;
        }
    }

    private List<ObserverMethod<? super Object>> observersOf(Object event) {
        return observers.computeIfAbsent(event.getClass(), unused -> beans.resolveObserverMethods(event).stream()
                .filter(observer -> !observer.isAsync() && !Publications.isGuard(observer))
                .toList());
    }

    /** An observer that an extension has added may take its event only in this form. */
    private record Unqualified(Object event) implements EventContext<Object>, EventMetadata {
        @Override
        public Object getEvent() {
            return event;
        }

        @Override
        public EventMetadata getMetadata() {
            return this;
        }

        @Override
        public Set<Annotation> getQualifiers() {
            return Set.of(Any.Literal.INSTANCE, Default.Literal.INSTANCE);
        }

        @Override
        public @Nullable InjectionPoint getInjectionPoint() {
            return null;
        }

        @Override
        public Type getType() {
            return event.getClass();
        }
    }

    /** Notifies each observer by itself, in the order of their priorities, since {@code fire} stops at one that throws. */
    private void notifyObservers(Object event, Supplier<Map<String, String>> headers) {
        logFailure(event, () -> {
            var all = observersOf(event);
            if (!all.isEmpty()) {
                contexts.inRequest(
                        headers,
                        () -> all.forEach(observer -> logFailure(
                                event,
                                () -> transactions.leavingNoneOpen(() -> observer.notify(new Unqualified(event))))));
            }
        });
    }

    private static void logFailure(Object event, Runnable notification) {
        try {
            notification.run();
        } catch (Throwable e) {
            LOG.log(WARNING, "An observer of " + event.getClass().getSimpleName() + " failed:" + Causes.forLog(e));
        }
    }
}
