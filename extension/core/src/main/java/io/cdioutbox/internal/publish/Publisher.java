package io.cdioutbox.internal.publish;

import io.cdioutbox.EventId;
import io.cdioutbox.internal.cdi.Catalog;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.context.WorkerContexts;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.EventMember;
import io.cdioutbox.internal.payload.Payload;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.EventWriter.Claim;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.telemetry.Telemetry;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.EventContext;
import jakarta.enterprise.inject.spi.EventMetadata;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Turns a fired event into a row for each of its handlers. */
public final class Publisher {
    private final Catalog catalog;
    private final EventCodec codec;
    private final WorkerContexts contexts;
    private final Telemetry telemetry;
    private final TransactionalWriter intake;
    private final Time time;
    private final Event<Object> events;

    /** What this thread is firing through {@code Outbox.event}, until its first handler takes it. */
    private static final ThreadLocal<Accepted> FIRING = new ThreadLocal<>();

    /** What the handlers of one event share, so that it is serialized, and its id claimed, once. */
    static final class Publication {
        private final Object event;
        private final EventMetadata metadata;
        private final @Nullable Content content;
        private final Set<DurableObserver> served = new HashSet<>();

        /** The content is null for a duplicate. */
        private Publication(Object event, EventMetadata metadata, @Nullable Content content) {
            this.event = event;
            this.metadata = metadata;
            this.content = content;
        }

        /** When one object is fired twice, either the same observers come round again, or the metadata differs. */
        private boolean isStillAt(DurableObserver observer, Object other, EventMetadata otherMetadata) {
            return event == other
                    && !served.contains(observer)
                    && metadata.getQualifiers().equals(otherMetadata.getQualifiers())
                    && metadata.getType().equals(otherMetadata.getType());
        }
    }

    /** An event that is no duplicate, with the claim of its id if it has one. */
    private record Accepted(FiringOptions options, @Nullable Claim claim) {}

    private record Content(Accepted accepted, Payload payload, String context, String trace, long firedAt) {}

    public Publisher(
            Catalog catalog,
            EventCodec codec,
            WorkerContexts contexts,
            Telemetry telemetry,
            TransactionalWriter intake,
            Time time,
            BeanManager beans) {
        this.catalog = catalog;
        this.codec = codec;
        this.contexts = contexts;
        this.telemetry = telemetry;
        this.intake = intake;
        this.time = time;
        this.events = beans.getEvent();
    }

    /** Called by CDI for each handler of an event, in the handler's place. */
    public void observe(DurableObserver observer, EventContext<?> fired) {
        Object event = fired.getEvent();
        Accepted given = takeGiven(fired);
        intake.store(event, pending -> {
            Publication publication = pending.current;
            if (given != null || publication == null || !publication.isStillAt(observer, event, fired.getMetadata())) {
                publication = begin(event, fired.getMetadata(), given, pending);
                pending.current = publication;
            }
            publication.served.add(observer);
            if (publication.content != null) {
                add(catalog.route(observer), publication.content, pending);
            }
            return true;
        });
    }

    /** Handlers come before plain observers, so one of those that fires the same object again finds no options. */
    private static @Nullable Accepted takeGiven(EventContext<?> fired) {
        Accepted given = FIRING.get();
        if (given == null || !given.options().describes(fired)) {
            return null;
        }
        FIRING.remove();
        return given;
    }

    private Publication begin(Object event, EventMetadata metadata, @Nullable Accepted given, PendingRows pending) {
        Accepted accepted = given != null ? given : accept(FiringOptions.of(event), pending);
        return new Publication(event, metadata, accepted == null ? null : content(accepted, metadata.getType()));
    }

    /** Fires for {@code Outbox.event}, and tells whether the event was new. */
    public boolean fire(FiringOptions options) {
        Object event = options.event();
        String handler = options.onlyFor();
        if (handler != null) {
            return intake.store(event, pending -> storeFor(handler, options, pending));
        }
        var accepted = new AtomicReference<@Nullable Accepted>(new Accepted(options, null));
        boolean hasId = options.id() != null
                || EventMember.annotated(event.getClass(), EventId.class).isPresent();
        boolean isNew = !hasId
                || intake.store(event, pending -> {
                    accepted.set(accept(options, pending));
                    return accepted.get() != null;
                });
        if (!isNew) {
            return false;
        }
        Accepted outer = FIRING.get();
        FIRING.set(accepted.get());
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

    /** Lets the next statement of the calling thread's transaction see the events that it has fired. */
    public void flush() {
        intake.flush();
    }

    private boolean storeFor(String handler, FiringOptions options, PendingRows pending) {
        Route route = catalog.named(handler)
                .filter(named -> named.observer.eventClass().isInstance(options.event()))
                .orElseThrow(() -> new IllegalArgumentException("onlyFor(\"" + handler + "\"): no handler of "
                        + options.event().getClass().getName() + " has that name or alias."
                        + " A default name looks like com.shop.Shipping#reserveStock(OrderPlaced)."));
        Accepted accepted = accept(options, pending);
        if (accepted != null) {
            add(route, content(accepted, route.observer.eventType()), pending);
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
        return pending.claimEventId(List.copyOf(codec.names(event.getClass())), id, time.millis())
                .map(claim -> new Accepted(options, claim))
                .orElse(null);
    }

    private Content content(Accepted accepted, Type firedType) {
        return new Content(
                accepted,
                codec.write(accepted.options().event(), firedType),
                contexts.capture(),
                telemetry.captureTrace(),
                time.millis());
    }

    private void add(Route route, Content content, PendingRows pending) {
        pending.add(row(route, content), content.accepted().claim());
    }

    private NewRow row(Route route, Content content) {
        FiringOptions options = content.accepted().options();
        Payload payload = content.payload();
        codec.checkReadable(options.event(), payload, route.observer.eventType());
        Optional<Route.Key> key = options.keyText().or(() -> route.keyOf(options.event()));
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
                content.trace());
        var body = new Body(key.map(Route.Key::text).orElse(null), payload.text());
        return new NewRow(envelope, body, options.delayedUntil(content.firedAt()));
    }
}
