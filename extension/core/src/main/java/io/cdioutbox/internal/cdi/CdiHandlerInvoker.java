package io.cdioutbox.internal.cdi;

import static io.cdioutbox.DeadLetter.Reason.HANDLER_FAILED;

import io.cdioutbox.Batch;
import io.cdioutbox.Delivery;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.SharedCalls;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.Payload;
import io.cdioutbox.internal.payload.UnreadableEvent;
import io.cdioutbox.internal.platform.Enlistment;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.publish.SecondDataSource;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.transaction.JtaTransactions;
import io.cdioutbox.internal.transaction.StoreScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads events back from their rows, and calls the application's observer method with them through CDI. */
final class CdiHandlerInvoker implements HandlerInvoker {
    private final DeclaredHandler observer;
    private final String name;
    private final String queue;
    private final boolean takesBatches;
    private final boolean transactional;
    private final EventCodec codec;
    private final ContextPropagation contexts;
    private final StoreScope scope;
    private final Platform platform;
    private final JtaTransactions transactions;
    private final SecondDataSource secondDataSource;
    private final EventSeparation separation;

    private record Events(List<Object> events, List<Delivery> deliveries) implements Batch<Object> {}

    CdiHandlerInvoker(
            DeclaredHandler observer,
            EventCodec codec,
            ContextPropagation contexts,
            StoreScope scope,
            Platform platform,
            JtaTransactions transactions,
            SecondDataSource secondDataSource,
            EventSeparation separation) {
        this.observer = observer;
        this.name = observer.name();
        this.queue = observer.queue();
        this.takesBatches = observer.takesBatches();
        this.transactional = observer.durable().transactional();
        this.codec = codec;
        this.contexts = contexts;
        this.scope = scope;
        this.platform = platform;
        this.transactions = transactions;
        this.secondDataSource = secondDataSource;
        this.separation = separation;
    }

    @Override
    public void invoke(List<Row> rows, Consumer<Runnable> caller) {
        platform.runInModuleOf(observer.beanClass(), () -> withEvent(rows, event -> call(event, caller)));
    }

    @Override
    public boolean share(Consumer<SharedCalls> group) {
        var shared = new AtomicBoolean();
        platform.runInModuleOf(
                observer.beanClass(), () -> separation.begin(name).ifPresent(separate -> {
                    shared.set(true);
                    group.accept(sharedCalls(separate));
                }));
        return shared.get();
    }

    private SharedCalls sharedCalls(EventSeparation.OfGroup separate) {
        return new SharedCalls() {
            @Override
            public boolean invoke(Row row, Consumer<Runnable> caller) {
                withEvent(List.of(row), event -> caller.accept(() -> separate.call(() -> notifyObserver(event))));
                return separate.isClear();
            }

            @Override
            public void beforeCommit() {
                separate.beforeCommit();
            }

            @Override
            public void end(List<Row> rows, Runnable ending) {
                contexts.inRequest(() -> sharedHeaders(rows), ending);
            }
        };
    }

    /** Passes on the event or the batch, in its request context and with its {@link Delivery}. */
    private void withEvent(List<Row> rows, Consumer<Object> call) {
        contexts.inRequest(() -> sharedHeaders(rows), () -> {
            if (takesBatches) {
                List<Delivery> deliveries = rows.stream().map(this::deliveryOf).toList();
                var batch = new Events(deliveries.stream().map(this::read).toList(), deliveries);
                CurrentDelivery.duringBatch(deliveries, () -> call.accept(batch));
            } else {
                Delivery delivery = deliveryOf(rows.get(0));
                Object event = read(delivery);
                CurrentDelivery.during(delivery, () -> call.accept(event));
            }
        });
    }

    /** A header that differs within a batch is left out, so that no event's work carries the value of another. */
    private static Map<String, String> sharedHeaders(List<Row> rows) {
        Row first = rows.get(0);
        Map<String, String> shared = RowDelivery.headersOf(first);
        for (int i = 1; i < rows.size(); i++) {
            if (!rows.get(i).envelope().context().equals(first.envelope().context())) {
                var equal = new HashMap<>(shared);
                equal.entrySet().retainAll(RowDelivery.headersOf(rows.get(i)).entrySet());
                shared = Map.copyOf(equal);
            }
        }
        return shared;
    }

    Delivery deliveryOf(Row row) {
        return new RowDelivery(row, name, queue, scope.entered());
    }

    Object read(Delivery delivery) {
        try {
            return codec.read(
                    new Payload(delivery.type(), delivery.version(), delivery.payload()), observer.eventType());
        } catch (UnreadableEvent e) {
            throw new Failed(e, e.reason(), e.hopeless());
        }
    }

    private void call(Object event, Consumer<Runnable> caller) {
        if (!transactional) {
            caller.accept(() -> transactions.leavingNoneOpen(() -> notifyObserver(event)));
            return;
        }
        var enlistment = new AtomicReference<@Nullable Enlistment>();
        try {
            caller.accept(() -> {
                Enlistment own = platform.enlistment();
                enlistment.set(own);
                try {
                    notifyObserver(event);
                } catch (Failed e) {
                    // The failure may be that of another transaction, such as a REQUIRES_NEW method's.
                    if (own.hasRefusedNone()) {
                        enlistment.set(null);
                    }
                    throw e;
                }
            });
        } catch (RuntimeException e) {
            throw Optional.ofNullable(enlistment.get())
                    .flatMap(joined -> secondDataSource.ofHandler(name, scope.entered(), joined, e))
                    .<RuntimeException>map(explanation -> new Failed(explanation, HANDLER_FAILED, false))
                    .orElse(e);
        }
    }

    private void notifyObserver(Object event) {
        try {
            observer.invoke(event);
        } catch (Throwable thrown) {
            throw new Failed(Causes.unwrapped(thrown), HANDLER_FAILED, false);
        }
    }
}
