package io.cdioutbox.internal.cdi;

import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Outbox;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.health.HealthReporter;
import io.cdioutbox.internal.publish.FiringOptions;
import io.cdioutbox.internal.publish.Publisher;
import io.cdioutbox.internal.publish.TransactionalWriter;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.runtime.OutboxRuntime;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.runtime.Workers;
import io.cdioutbox.internal.transaction.JtaTransactions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;

/** The {@link Outbox} bean. */
final class CdiOutbox implements Outbox {
    private final OutboxRuntime runtime;
    private final StoreRuntime store;
    private final Relay relay;
    private final JtaTransactions transactions;
    private final Publisher publisher;
    private final TransactionalWriter writer;
    private final OutboxEvents events;
    private final HealthReporter health;

    CdiOutbox(
            OutboxRuntime runtime,
            JtaTransactions transactions,
            Publisher publisher,
            TransactionalWriter writer,
            OutboxEvents events,
            HealthReporter health) {
        this.runtime = runtime;
        this.store = runtime.store();
        this.relay = store.relay();
        this.transactions = transactions;
        this.publisher = publisher;
        this.writer = writer;
        this.events = events;
        this.health = health;
    }

    @Override
    public Firing event(Object event) {
        return new FiringOptions(event, publisher::fire);
    }

    @Override
    public List<DispatchResult> dispatch(String... queues) {
        Collection<String> asked = queues.length == 0 ? store.queues() : new LinkedHashSet<>(List.of(queues));
        for (String queue : asked) {
            if (!store.queues().contains(queue)) {
                throw unknown(queue);
            }
        }
        if (Workers.isCurrentThread()) {
            throw new IllegalStateException("dispatch was called from a handler or an observer of the outbox, where it"
                    + " could wait for itself. Leave it out: what a handler fires is delivered after its commit.");
        }
        runtime.startDelivering();
        try {
            return relay.dispatch(asked);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a dispatch", e);
        }
    }

    @Override
    public Statistics statistics() {
        writer.flush();
        return store.statistics();
    }

    @Override
    public Health health() {
        return health.health();
    }

    @Override
    public Waiting waiting(Filter filter) {
        Waiting waiting =
                store.awaitDatabase().waiting(filter, relay::liveHandlers, events::deadLettering, this::rowsChanged);
        return flushingFirst(Waiting.class, waiting);
    }

    @Override
    public DeadLetters deadLetters(Filter filter) {
        return flushingFirst(DeadLetters.class, store.awaitDatabase().deadLetters(filter, this::rowsChanged));
    }

    @Override
    public Selection<DeliveredEvent> history(Filter filter) {
        return store.awaitDatabase().history(filter);
    }

    @Override
    public void pause(String queue) {
        requireKnown(queue);
        store.awaitDatabase().pause(queue);
        pauseChanged(queue, true);
    }

    @Override
    public void resume(String queue) {
        requireKnown(queue);
        store.awaitDatabase().resume(queue);
        pauseChanged(queue, false);
    }

    /** The relay applies a pause without reading it back, so the commit must be verified. */
    private void pauseChanged(String queue, boolean paused) {
        store.verifyAtCommit();
        transactions.afterCommit(() -> relay.pauseChanged(queue, paused));
    }

    /** A selection queries at each call, so each call first inserts what its transaction has fired so far. */
    private <T> T flushingFirst(Class<T> type, Object selection) {
        InvocationHandler calls = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() != Object.class) {
                writer.flush();
            }
            try {
                Object result = method.invoke(selection, arguments);
                return result instanceof Selection ? flushingFirst(method.getReturnType(), result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
    }

    private void rowsChanged() {
        transactions.afterCommit(relay::rowsChanged);
    }

    /** A mistyped name must be refused. A real queue may also belong to another node, or hold only orphans. */
    private void requireKnown(String queue) {
        if (!store.queues().contains(queue)
                && statistics().queues().stream()
                        .noneMatch(known -> known.name().equals(queue))) {
            throw unknown(queue);
        }
    }

    private IllegalArgumentException unknown(String queue) {
        return new IllegalArgumentException(
                "There is no queue \"" + queue + "\". The queues are " + store.queues() + '.');
    }
}
