package io.cdioutbox.internal.cdi;

import io.cdioutbox.Filter;
import io.cdioutbox.Filter.Condition;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.jdbc.admin.Criteria;
import io.cdioutbox.internal.jdbc.admin.StoredNames;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.settings.Spelling;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Checks a filter's names, and works out what it means in one store. Any thread may call it. */
final class Filters {
    private final EventCodec codec;
    private final List<DeclaredHandler> observers;

    /**
     * The names that were once found outside this node. They stay valid, so that code which has just removed the last
     * orphan of a handler can still count them.
     */
    private final Set<Name> found = ConcurrentHashMap.newKeySet();

    private record Name(StoreId store, Condition kind, String text) {

        boolean fits(String known) {
            return known.equals(text) || (kind == Condition.SHORT_HANDLER && known.endsWith('.' + text));
        }
    }

    Filters(EventCodec codec, List<DeclaredHandler> observers) {
        this.observers = observers;
        this.codec = codec;
    }

    /** @throws IllegalArgumentException if nothing knows the filter's handler, queue or type name */
    Criteria resolve(Filter filter, StoreRuntime store) {
        StoredNames stored = store.awaitDatabase().storedNames();
        for (Condition kind : List.of(Condition.HANDLER, Condition.SHORT_HANDLER)) {
            if (filter.conditions().get(kind) instanceof String handler) {
                require(
                        new Name(store.id(), kind, handler),
                        List.of(store::handlerNames, store.relay()::liveHandlers, () -> stored.handlers(handler)));
            }
        }
        if (filter.conditions().get(Condition.QUEUE) instanceof String queue) {
            require(
                    new Name(store.id(), Condition.QUEUE, queue),
                    List.of(store::queues, () -> queuesOfNodes(store), () -> stored.queues(queue)));
        }
        Object type = filter.conditions().get(Condition.TYPE);
        if (type instanceof String name) {
            require(new Name(store.id(), Condition.TYPE, name), List.of(() -> observedTypes(name), stored::types));
        }
        Set<String> typeNames = type instanceof Class<?> eventClass
                ? namesOf(eventClass, stored)
                : type instanceof String name ? Set.of(name) : Set.of();
        return new Criteria(filter, typeNames, codec.hasOwnSerializer());
    }

    /** Asks the sources in turn, since each costs more than the one before. */
    private void require(Name name, List<Supplier<Set<String>>> sources) {
        if (found.contains(name)) {
            return;
        }
        var known = new HashSet<String>();
        for (Supplier<Set<String>> source : sources) {
            known.addAll(source.get());
            if (known.stream().anyMatch(name::fits)) {
                found.add(name);
                return;
            }
        }
        throw new IllegalArgumentException("No %s and no stored event has the %s \"%s\".%s"
                .formatted(
                        name.kind() == Condition.TYPE ? "observed class" : "running node",
                        name.kind().name().toLowerCase(Locale.ROOT).replace('_', ' '),
                        name.text(),
                        Spelling.suggestion(name.text(), known)));
    }

    /** The names of the observed classes, and the {@code wanted} one if it is that of a subtype. */
    private Set<String> observedTypes(String wanted) {
        var names = new HashSet<String>();
        for (DeclaredHandler observer : observers) {
            names.addAll(codec.names(observer.eventClass()));
            if (codec.isA(wanted, observer.eventClass())) {
                names.add(wanted);
            }
        }
        return names;
    }

    private static Set<String> queuesOfNodes(StoreRuntime store) {
        return store.relay().nodes().stream()
                .flatMap(node -> node.shares().keySet().stream())
                .collect(Collectors.toSet());
    }

    /** Only the tables know all subtypes of a class that is not final. */
    private Set<String> namesOf(Class<?> type, StoredNames stored) {
        var names = new HashSet<>(codec.names(type));
        if (!Modifier.isFinal(type.getModifiers())) {
            stored.types().stream().filter(name -> codec.isA(name, type)).forEach(names::add);
        }
        return names;
    }
}
