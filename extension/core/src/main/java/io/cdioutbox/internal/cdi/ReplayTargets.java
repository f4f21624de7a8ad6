package io.cdioutbox.internal.cdi;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Filter;
import io.cdioutbox.Filter.Condition;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.jdbc.admin.EventCopies;
import io.cdioutbox.internal.jdbc.admin.ReplayTarget;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.publish.ReplayedRows;
import io.cdioutbox.internal.publish.Route;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.runtime.Stores;
import io.cdioutbox.internal.settings.Spelling;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.NewRow;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the handler that {@code replayTo} names, and checks that the selected events are for it. */
final class ReplayTargets {
    private final Map<String, DeclaredHandler> observers;
    private final HandlerRegistry handlers;
    private final EventCodec codec;
    private final Stores stores;
    private final Duration retention;

    /** {@code retention} is that of the history. */
    ReplayTargets(
            List<DeclaredHandler> observers,
            HandlerRegistry handlers,
            EventCodec codec,
            Stores stores,
            Duration retention) {
        this.observers = observers.stream().collect(Collectors.toMap(DeclaredHandler::name, observer -> observer));
        this.handlers = handlers;
        this.codec = codec;
        this.stores = stores;
        this.retention = retention;
    }

    ReplayTarget find(String name, Filter filter, StoreRuntime store) {
        DeclaredHandler observer = named(name)
                .orElseThrow(() -> refusal(name, "this application has no such handler." + suggestion(name)));
        Object type = filter.conditions().get(Condition.TYPE);
        if (type != null && !mayObserve(observer.eventClass(), type)) {
            throw refusal(
                    name,
                    "it observes " + observer.eventClass().getName() + ", but the filter has the type "
                            + (type instanceof Class<?> other ? other.getName() : type) + ".");
        }
        if (hasQualifier(observer)
                && Stream.of(Condition.HANDLER, Condition.QUEUE, Condition.ID)
                        .noneMatch(filter.conditions()::containsKey)) {
            throw refusal(
                    name,
                    "it observes a qualifier, and the history does not record those. Filter by a handler"
                            + " or a queue that got only the events with that qualifier.");
        }
        return new Target(observer, store);
    }

    private Optional<DeclaredHandler> named(String name) {
        return Optional.ofNullable(handlers.named(name)).map(handler -> observers.get(handler.name()));
    }

    private String suggestion(String name) {
        List<String> inQueue = observers.values().stream()
                .filter(observer -> observer.queue().equals(name))
                .map(DeclaredHandler::name)
                .sorted()
                .toList();
        return inQueue.isEmpty()
                ? Spelling.suggestion(name, handlers.names())
                : " That is the name of a queue. Give one of its handlers: " + inQueue + ".";
    }

    private boolean mayObserve(Class<?> observed, Object type) {
        if (!(type instanceof Class<?> selected)) {
            return codec.isA((String) type, observed);
        }
        return observed.isAssignableFrom(selected)
                || selected.isAssignableFrom(observed)
                || mayShareSubtype(observed, selected)
                || mayShareSubtype(selected, observed);
    }

    private static boolean mayShareSubtype(Class<?> one, Class<?> other) {
        return one.isInterface() && !Modifier.isFinal(other.getModifiers());
    }

    private static boolean hasQualifier(DeclaredHandler observer) {
        return observer.qualifiers().stream()
                .anyMatch(qualifier -> !(qualifier instanceof Any || qualifier instanceof Default));
    }

    private static IllegalArgumentException refusal(String name, String problem) {
        return new IllegalArgumentException("replayTo(\"" + name + "\"): " + problem);
    }

    private final class Target implements ReplayTarget {
        private final DeclaredHandler observer;
        private final StoreRuntime store;
        private final ReplayedRows rows;
        private final Map<String, Boolean> observedTypes = new HashMap<>();
        private final Map<String, Optional<Route>> routes = new HashMap<>();

        Target(DeclaredHandler observer, StoreRuntime store) {
            this.observer = observer;
            this.store = store;
            rows = new ReplayedRows(
                    observer.route(),
                    handler ->
                            routes.computeIfAbsent(handler, name -> named(name).map(DeclaredHandler::route)),
                    codec,
                    Map.of(HEADER, "true"));
        }

        @Override
        public List<String> names() {
            Set<String> all = requireNonNull(handlers.named(observer.name())).names();
            return Stream.concat(Stream.of(observer.name()), all.stream())
                    .distinct()
                    .toList();
        }

        @Override
        public Optional<EventCopies> otherStore() {
            return store.targetOf(observer.queue())
                    .map(other -> stores.get(other).awaitDatabase().eventCopies());
        }

        @Override
        public long receiptTime() {
            return store.time().millis() + retention.toMillis();
        }

        @Override
        public boolean observes(String storedType) {
            return observedTypes.computeIfAbsent(storedType, name -> codec.isA(name, observer.eventClass()));
        }

        @Override
        public NewRow rowFor(Envelope delivered, Body body) {
            return rows.rowFor(delivered, body);
        }
    }
}
