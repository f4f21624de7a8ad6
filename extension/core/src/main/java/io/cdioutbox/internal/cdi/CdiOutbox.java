package io.cdioutbox.internal.cdi;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Erasure;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Outbox;
import io.cdioutbox.OutboxStatus;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.cdi.broker.MessageReceiver;
import io.cdioutbox.internal.health.HealthFeature;
import io.cdioutbox.internal.history.HistoryFeature;
import io.cdioutbox.internal.jdbc.Database;
import io.cdioutbox.internal.jdbc.admin.Criteria;
import io.cdioutbox.internal.publish.FiringOptions;
import io.cdioutbox.internal.publish.Publisher;
import io.cdioutbox.internal.publish.SecondDataSource;
import io.cdioutbox.internal.publish.TransactionalWriter;
import io.cdioutbox.internal.runtime.OutboxRuntime;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.runtime.Stores;
import io.cdioutbox.internal.runtime.Workers;
import io.cdioutbox.internal.transaction.JtaTransactions;
import io.cdioutbox.internal.transaction.StoreScope;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Outbox} beans. */
final class CdiOutbox implements Outbox {
    /** What the outboxes of all stores share. */
    record Parts(
            OutboxRuntime runtime,
            JtaTransactions transactions,
            StoreScope scope,
            Publisher publisher,
            TransactionalWriter writer,
            SecondDataSource secondDataSource,
            HealthFeature health,
            HistoryFeature history,
            Filters filters,
            ReplayTargets replayTargets,
            MessageReceiver receiver,
            StatusReader status) {}

    private final Parts parts;
    private final Stores stores;
    private final Optional<StoreId> fixed;

    /** Without a {@code fixed} store, each call acts on the store that an event would go to. */
    CdiOutbox(Parts parts, Optional<StoreId> fixed) {
        this.parts = parts;
        this.stores = parts.runtime().stores();
        this.fixed = fixed;
    }

    @Override
    public FiringOptions event(Object event) {
        return new FiringOptions(event, fixed, parts.publisher()::fire);
    }

    @Override
    public boolean receive(BrokerMessage message, Class<?> type) {
        StoreId store = store();
        if (store.tenant() || (fixed.isEmpty() && parts.scope().hasTenants())) {
            MessageReceiver.requireSameTenant(message, store);
        }
        return parts.receiver().receive(message, type, this::event);
    }

    @Override
    public boolean cancel(Class<?> type, Object name) {
        StoreRuntime store = current();
        return parts.transactions()
                .inAny(() -> parts.publisher().cancel(store, type, name, CurrentDelivery.runningIds()));
    }

    @Override
    public StoreId store() {
        return fixed.orElseGet(parts.scope()::current);
    }

    @Override
    public List<StoreId> stores() {
        return stores.ids();
    }

    @Override
    public Outbox in(StoreId store) {
        return new CdiOutbox(parts, Optional.of(stores.get(store).id()));
    }

    @Override
    public List<DispatchResult> dispatch(String... queues) {
        StoreRuntime store = current();
        Collection<String> asked = queues.length == 0 ? store.queues() : new LinkedHashSet<>(List.of(queues));
        for (String queue : asked) {
            if (!store.queues().contains(queue)) {
                throw unknown(store, queue);
            }
        }
        if (Workers.isCurrentThread()) {
            throw new IllegalStateException("dispatch was called from a handler or an observer of the outbox, where it"
                    + " could wait for itself. Leave it out: what a handler fires is delivered after its commit.");
        }
        return dispatch(store, asked).stream()
                .map(result -> store.targetOf(result.queue())
                        .map(target -> continueIn(target, result))
                        .orElse(result))
                .toList();
    }

    /** The events of this queue have only crossed so far. */
    private DispatchResult continueIn(StoreId target, DispatchResult crossed) {
        DispatchResult handled =
                dispatch(stores.get(target), List.of(crossed.queue())).get(0);
        var failures = Stream.concat(crossed.failures().stream(), handled.failures().stream());
        return new DispatchResult(handled.queue(), handled.delivered(), failures.toList());
    }

    private List<DispatchResult> dispatch(StoreRuntime store, Collection<String> queues) {
        parts.runtime().startDelivering(store);
        try {
            return store.relay().dispatch(queues);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a dispatch", e);
        }
    }

    @Override
    public Statistics statistics() {
        StoreRuntime store = current();
        parts.writer().flush(store);
        return parts.secondDataSource().operating(store, store::statistics);
    }

    @Override
    public OutboxStatus status() {
        StoreRuntime store = current();
        return parts.secondDataSource().operating(store, () -> parts.status().read(store));
    }

    @Override
    public Health health() {
        return fixed.or(parts.scope()::currentTenant)
                .map(store -> parts.health().of(stores.get(store)))
                .orElseGet(parts.health()::ofAll);
    }

    @Override
    public Waiting waiting(Filter filter) {
        StoreRuntime store = current();
        Waiting waiting = store.awaitDatabase()
                .waiting(
                        resolve(filter, store),
                        store.relay()::liveHandlers,
                        store.listener()::deadLettering,
                        () -> rowsChanged(store));
        return flushingFirst(store, Waiting.class, waiting);
    }

    @Override
    public DeadLetters deadLetters(Filter filter) {
        StoreRuntime store = current();
        return flushingFirst(
                store,
                DeadLetters.class,
                store.awaitDatabase().deadLetters(resolve(filter, store), () -> rowsChanged(store)));
    }

    @Override
    public History history(Filter filter) {
        StoreRuntime store = current();
        History history = store.awaitDatabase()
                .history(
                        resolve(filter, store),
                        handler -> parts.replayTargets().find(handler, filter, store),
                        () -> rowsChanged(store));
        return around(store, () -> {}, History.class, history);
    }

    @Override
    public Erasure erase(Filter filter) {
        StoreRuntime store = current();
        parts.writer().flush(store);
        Criteria criteria = resolve(filter, store);
        Stream<String> otherStores = store.queues().stream()
                .flatMap(queue -> store.targetOf(queue).stream())
                .distinct()
                .map(target -> "the " + target);
        List<String> beyondReach =
                Stream.concat(parts.history().sinks().stream(), otherStores).toList();
        Set<String> running = CurrentDelivery.runningIdsIn(store.id());
        Consumer<String> deleted = id -> {
            if (running.contains(id)) {
                parts.transactions().noteErased(id);
            }
        };
        return parts.secondDataSource().operating(store, () -> store.database()
                .erase(criteria, beyondReach, deleted, () -> rowsChanged(store)));
    }

    private Criteria resolve(Filter filter, StoreRuntime store) {
        if (filter.conditions().get(Filter.Condition.TYPE) instanceof Class) {
            // The caller may have fired the first event of a subtype.
            parts.writer().flush(store);
        }
        return parts.secondDataSource().operating(store, () -> parts.filters().resolve(filter, store));
    }

    @Override
    public void pause(String queue) {
        setPaused(queue, true, Database::pause);
    }

    @Override
    public void resume(String queue) {
        setPaused(queue, false, Database::resume);
    }

    private void setPaused(String queue, boolean paused, BiConsumer<Database, String> statement) {
        StoreRuntime store = current();
        // A mistyped name must be refused. A real queue may also belong to another node, or hold only orphans.
        if (!store.queues().contains(queue)
                && statistics().queues().stream()
                        .noneMatch(known -> known.name().equals(queue))) {
            throw unknown(store, queue);
        }
        parts.secondDataSource().operating(store, () -> {
            statement.accept(store.awaitDatabase(), queue);
            return true;
        });
        // The relay applies a pause without reading it back, so the commit must be verified.
        store.verifyAtCommit();
        parts.transactions().afterCommit(() -> store.relay().pauseChanged(queue, paused));
    }

    private StoreRuntime current() {
        return stores.get(store());
    }

    /** A selection queries at each call, so each call first inserts what its transaction has fired so far. */
    private <T> T flushingFirst(StoreRuntime store, Class<T> type, Object selection) {
        return around(store, () -> parts.writer().flush(store), type, selection);
    }

    /** Runs {@code first} before each call of a selection, and explains a call that would need XA. */
    private <T> T around(StoreRuntime store, Runnable first, Class<T> type, Object selection) {
        InvocationHandler calls = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
                return invoke(selection, method, arguments).orElse(null);
            }
            first.run();
            Object result = parts.secondDataSource()
                    .operating(store, () -> invoke(selection, method, arguments))
                    .orElse(null);
            return result instanceof Selection ? around(store, first, method.getReturnType(), result) : result;
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
    }

    private static Optional<Object> invoke(Object selection, Method method, Object @Nullable [] arguments) {
        try {
            return Optional.ofNullable(method.invoke(selection, arguments));
        } catch (InvocationTargetException | IllegalAccessException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
        }
    }

    private void rowsChanged(StoreRuntime store) {
        parts.transactions().afterCommit(() -> {
            store.relay().rowsChanged();
            parts.health().rowsChanged(store);
        });
    }

    private static IllegalArgumentException unknown(StoreRuntime store, String queue) {
        return new IllegalArgumentException(
                "There is no queue \"" + queue + "\". The queues are " + store.queues() + '.');
    }
}
