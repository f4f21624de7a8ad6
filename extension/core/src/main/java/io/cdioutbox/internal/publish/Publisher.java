package io.cdioutbox.internal.publish;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.EventId;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.jdbc.table.NameTable;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.Payload;
import io.cdioutbox.internal.payload.key.EventMember;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.runtime.Stores;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.EventWriter.Claim;
import io.cdioutbox.internal.store.GivenKey;
import io.cdioutbox.internal.store.NewRow;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.spi.EventContext;
import jakarta.enterprise.inject.spi.EventMetadata;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a fired event into a row for each of its handlers. */
public final class Publisher {
    private final Map<String, Route> routes;
    private final HandlerRegistry handlers;
    private final EventCodec codec;
    private final ContextPropagation contexts;
    private final Supplier<String> trace;
    private final Stores stores;
    private final TransactionalWriter writer;
    private final Event<Object> events;
    private final Optional<KitFeature> kit;
    /** What this thread is firing through {@code Outbox.event}. */
    private static final ThreadLocal<Call> FIRING = new ThreadLocal<>();

    /** What the handlers of one event share, so that it is serialized, and its id claimed, once. */
    static final class Publication {
        private final Object event;
        private final EventMetadata metadata;
        private final @Nullable Content content;
        private final Set<String> storedFor = new HashSet<>();

        /** The content is null for a duplicate. */
        private Publication(Object event, EventMetadata metadata, @Nullable Content content) {
            this.event = event;
            this.metadata = metadata;
            this.content = content;
        }

        /**
         * Whether this is the same call of the caller. If an object is fired twice, a handler comes up again, or the metadata
         * differs.
         */
        private boolean continuesWith(String handler, Object other, EventMetadata otherMetadata) {
            return event == other
                    && !storedFor.contains(handler)
                    && metadata.getQualifiers().equals(otherMetadata.getQualifiers())
                    && metadata.getType().equals(otherMetadata.getType());
        }
    }

    /** An event that is not a duplicate, with the claim of its id if it has one. */
    private record Accepted(FiringOptions options, @Nullable Claim claim) {}

    /** One call of {@code Outbox.Firing.fire}, and the handlers that it has reached. */
    private record Call(Accepted accepted, Set<String> reached) {
        /** A plain observer, which runs after the handlers, can fire the same object again without these options. */
        boolean reaches(String handler, EventContext<?> fired) {
            return accepted.options().describes(fired) && reached.add(handler);
        }
    }

    private record Content(Accepted accepted, Payload payload, String context, String trace, long firedAt) {}

    /** {@code trace} gives the calling thread's trace, as it is stored. */
    public Publisher(
            List<Route> routes,
            HandlerRegistry handlers,
            EventCodec codec,
            ContextPropagation contexts,
            Supplier<String> trace,
            Stores stores,
            TransactionalWriter writer,
            Event<Object> events,
            Optional<KitFeature> kit) {
        this.routes = routes.stream().collect(Collectors.toMap(route -> route.handler, route -> route));
        this.handlers = handlers;
        this.codec = codec;
        this.contexts = contexts;
        this.trace = trace;
        this.stores = stores;
        this.writer = writer;
        this.events = events;
        this.kit = kit;
    }

    /** Stores an event for one handler. CDI calls this while the event is fired, once for each handler. */
    public void observe(String handler, EventContext<?> fired) {
        Object event = fired.getEvent();
        Call call = FIRING.get();
        Accepted own = call != null && call.reaches(handler, fired) ? call.accepted() : null;
        Accepted given = call != null && call.reached().size() == 1 ? own : null;
        Optional<StoreId> fixed = own == null ? Optional.empty() : own.options().store();
        writer.store(event, () -> storeOf(fired.getMetadata().getQualifiers(), fixed), pending -> {
            Publication publication = pending.current;
            if (given != null
                    || publication == null
                    || !publication.continuesWith(handler, event, fired.getMetadata())) {
                publication = begin(event, fired.getMetadata(), given, pending);
                pending.current = publication;
            }
            publication.storedFor.add(handler);
            if (publication.content != null) {
                add(requireNonNull(routes.get(handler)), publication.content, pending);
            }
            return true;
        });
    }

    private StoreRuntime storeOf(Collection<Annotation> qualifiers, Optional<StoreId> fixed) {
        String named = null;
        for (Annotation qualifier : qualifiers) {
            if (qualifier instanceof Store store) {
                if (named != null && !named.equals(store.value())) {
                    throw new IllegalArgumentException(
                            "An event is fired with both @Store(\"" + named + "\") and @Store(\"" + store.value()
                                    + "\"). Keep the one whose database the transaction writes to.");
                }
                named = store.value();
            }
        }
        return named == null ? fixed.map(stores::get).orElseGet(stores::current) : stores.get(StoreId.named(named));
    }

    private Publication begin(Object event, EventMetadata metadata, @Nullable Accepted given, PendingRows pending) {
        Accepted accepted = given != null ? given : accept(FiringOptions.of(event), pending);
        return new Publication(
                event, metadata, accepted == null ? null : content(accepted, metadata.getType(), pending));
    }

    /**
     * Fires for {@code Outbox.event}, and returns false for a duplicate. An event for a tenant's store is fired as that
     * tenant, so that neither its observers nor its headers get the caller's.
     */
    public boolean fire(FiringOptions options) {
        StoreId tenant = options.store().filter(StoreId::tenant).orElse(null);
        if (tenant == null) {
            return fireNow(options);
        }
        var entered = new AtomicBoolean();
        var isNew = new AtomicBoolean();
        try {
            contexts.asTenant(tenant, () -> {
                entered.set(true);
                isNew.set(fireNow(options));
            });
        } finally {
            if (!entered.get()) {
                writer.setRollbackOnly();
            }
        }
        return isNew.get();
    }

    /** Cancels in the calling thread's transaction, which must exist. {@code spared} has the ids of its own deliveries. */
    public boolean cancel(StoreRuntime store, Class<?> type, Object name, Set<String> spared) {
        if (!type.isEnum() && (Modifier.isAbstract(type.getModifiers()) || type == Object.class)) {
            throw new IllegalArgumentException("cancel needs the class of the event that was fired, and "
                    + type.getName() + " is only a supertype. Call it for each class of event.");
        }
        List<String> hashes = NameTable.hashes(codec.names(type), EventMember.nameText(name));
        return writer.cancel(store, pending -> {
            kit.ifPresent(watching -> watching.cancelling(store.id(), hashes.get(0)));
            return NameConflicts.explained(type::getName, () -> pending.cancel(hashes, spared));
        });
    }

    private boolean fireNow(FiringOptions options) {
        Object event = options.event();
        Supplier<StoreRuntime> store = () -> storeOf(Arrays.asList(options.qualifierArray()), options.store());
        String handler = options.onlyFor();
        if (handler != null) {
            return writer.store(event, store, pending -> storeFor(handler, options, pending));
        }
        var accepted = new AtomicReference<@Nullable Accepted>(new Accepted(options, null));
        boolean hasId = options.id() != null
                || EventMember.annotated(event.getClass(), EventId.class).isPresent();
        boolean isNew = !hasId
                || writer.store(event, store, pending -> {
                    accepted.set(accept(options, pending));
                    return accepted.get() != null;
                });
        if (!isNew) {
            return false;
        }
        Call outer = FIRING.get();
        FIRING.set(new Call(requireNonNull(accepted.get()), new HashSet<>()));
        try {
            events.select(options.qualifierArray()).fire(event);
            return true;
        } finally {
            if (outer == null) {
                FIRING.remove();
            } else {
                FIRING.set(outer);
            }
        }
    }

    private boolean storeFor(String handler, FiringOptions options, PendingRows pending) {
        Route route = Optional.ofNullable(handlers.named(handler))
                .map(named -> routes.get(named.name()))
                .filter(named -> named.eventClass.isInstance(options.event()))
                .orElseThrow(() -> new IllegalArgumentException("onlyFor(\"" + handler + "\"): no handler of "
                        + options.event().getClass().getName() + " has that name or alias."
                        + " A default name looks like com.shop.Shipping#reserveStock(OrderPlaced)."));
        Accepted accepted = accept(options, pending);
        if (accepted != null) {
            add(route, content(accepted, route.eventType, pending), pending);
        }
        return accepted != null;
    }

    /** Claims the event's id, if it has one. Returns null for a duplicate. */
    private @Nullable Accepted accept(FiringOptions options, PendingRows pending) {
        Object event = options.event();
        String id = options.id() != null
                ? EventMember.text(options.id())
                : EventMember.annotated(event.getClass(), EventId.class)
                        .map(member -> member.textOf(event))
                        .orElse(null);
        if (id == null) {
            return new Accepted(options, null);
        }
        return pending.claimEventId(List.copyOf(codec.names(event.getClass())), id)
                .map(claim -> new Accepted(options, claim))
                .orElse(null);
    }

    private Content content(Accepted accepted, Type firedType, PendingRows pending) {
        return new Content(
                accepted,
                codec.write(accepted.options().event(), firedType),
                contexts.capture(),
                trace.get(),
                pending.now());
    }

    private void add(Route route, Content content, PendingRows pending) {
        FiringOptions options = content.accepted().options();
        NewRow.Name name = nameOf(route, options, pending.store);
        NewRow row = row(route, content, name);
        if (name != null && kit.isPresent()) {
            kit.get().replacing(pending.store.id(), name.hashes().get(0), options.event(), row.envelope());
        }
        pending.add(row, content.accepted().claim());
    }

    private NewRow.@Nullable Name nameOf(Route route, FiringOptions options, StoreRuntime store) {
        String name = options.name();
        if (name == null) {
            return null;
        }
        store.targetOf(route.queue).ifPresent(target -> {
            throw new IllegalArgumentException(
                    "replacing: " + route.handler + " runs in the " + target + ", where a cancel or a"
                            + " replacement in the " + store.id()
                            + " could not reach its copy. Fire the event in that store, or let a handler with no"
                            + " store = ... observe it and fire a second event for this one.");
        });
        if (store.relay().runsBesideFirstRelease()) {
            throw new IllegalStateException(
                    "replacing cannot be used while a node of cdi-outbox 1.0.0 is running, since that knows"
                            + " no names. Upgrade every node first, and then deploy the code that calls it.");
        }
        return new NewRow.Name(
                NameTable.hashes(codec.names(options.event().getClass()), name),
                requireNonNull(handlers.named(route.handler)).names());
    }

    private NewRow row(Route route, Content content, NewRow.@Nullable Name name) {
        FiringOptions options = content.accepted().options();
        Payload payload = content.payload();
        codec.checkReadable(options.event(), payload, route.eventType);
        Optional<Route.Key> key = options.keyFor(route).or(() -> route.keyOf(options.event()));
        var envelope = new Envelope(
                DeliveryIds.next(),
                route.queue,
                route.handler,
                route.laneOf(options.event(), key),
                payload.type(),
                payload.version(),
                content.firedAt(),
                options.occurredAt(),
                content.context(),
                GivenKey.mark(content.trace(), options.givesOneKey(routes.values())));
        var body = new Body(key.map(Route.Key::text).orElse(null), payload.text());
        return new NewRow(envelope, body, options.delayedUntil(content.firedAt()), name);
    }
}
