package io.cdioutbox.internal.cdi;

import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Outbox;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.publish.FiringOptions;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.runtime.Workers;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The {@link Outbox} bean. */
final class CdiOutbox implements Outbox {
    private final Engine engine;
    private final Relay relay;
    private final Set<String> declaredQueues;

    CdiOutbox(Engine engine) {
        this.engine = engine;
        this.relay = engine.relay();
        this.declaredQueues = engine.catalog().queues();
    }

    @Override
    public Firing event(Object event) {
        return new FiringOptions(event, engine.publisher()::fire);
    }

    @Override
    public List<DispatchResult> dispatch(String... queues) {
        Collection<String> asked = queues.length == 0 ? declaredQueues : new LinkedHashSet<>(List.of(queues));
        for (String queue : asked) {
            if (!declaredQueues.contains(queue)) {
                throw unknown(queue);
            }
        }
        if (Workers.isCurrentThread()) {
            throw new IllegalStateException("dispatch was called from a handler or an observer of the outbox, where it"
                    + " could wait for itself. Leave it out: what a handler fires is delivered after its commit.");
        }
        engine.lifecycle().awaitRelay();
        try {
            return relay.dispatch(asked);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a dispatch", e);
        }
    }

    @Override
    public Statistics statistics() {
        engine.publisher().flush();
        return engine.statistics();
    }

    @Override
    public Health health() {
        return engine.checkup().health();
    }

    @Override
    public Waiting waiting(Filter filter) {
        Waiting waiting = engine.database()
                .waiting(filter, relay::liveHandlers, engine.notifications()::deadLettering, this::rowsChanged);
        return flushingFirst(Waiting.class, waiting);
    }

    @Override
    public DeadLetters deadLetters(Filter filter) {
        return flushingFirst(DeadLetters.class, engine.database().deadLetters(filter, this::rowsChanged));
    }

    @Override
    public Selection<DeliveredEvent> history(Filter filter) {
        return engine.database().history(filter);
    }

    @Override
    public void pause(String queue) {
        requireKnown(queue);
        engine.database().pause(queue);
        pauseChanged(queue, true);
    }

    @Override
    public void resume(String queue) {
        requireKnown(queue);
        engine.database().resume(queue);
        pauseChanged(queue, false);
    }

    /** The relay acts on this without reading it back, so a commit that the database discards must not pass. */
    private void pauseChanged(String queue, boolean paused) {
        engine.transactions().beforeCommit(engine.database()::ping);
        engine.transactions().afterCommit(() -> relay.pauseChanged(queue, paused));
    }

    /** A selection reads when it is asked, so each call must find what its transaction has fired by then. */
    private <T> T flushingFirst(Class<T> type, Object selection) {
        InvocationHandler calls = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() != Object.class) {
                engine.publisher().flush();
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
        engine.transactions().afterCommit(relay::rowsChanged);
    }

    /** A mistyped name must not pass for a pause. The queue may be another node's, or hold only orphans. */
    private void requireKnown(String queue) {
        if (!declaredQueues.contains(queue)
                && statistics().queues().stream()
                        .noneMatch(known -> known.name().equals(queue))) {
            throw unknown(queue);
        }
    }

    private IllegalArgumentException unknown(String queue) {
        return new IllegalArgumentException(
                "There is no queue \"" + queue + "\". The queues are " + declaredQueues + '.');
    }
}
