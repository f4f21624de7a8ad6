package io.cdioutbox.internal.publish;

import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.Payload;
import io.cdioutbox.internal.payload.UnreadableEvent;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.GivenKey;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.NewRow;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes one handler's rows for events that were delivered to others. One thread uses it. */
public final class ReplayedRows {
    /** Such a header describes the row that was delivered, and not its event. */
    private static final String OWN_HEADERS = "outbox-";

    private final Route route;
    private final Function<String, Optional<Route>> routes;
    private final EventCodec codec;
    private final Map<String, String> mark;

    /**
     * @param routes finds a route by a handler's name or alias
     * @param mark the header that each row gets
     */
    public ReplayedRows(
            Route route, Function<String, Optional<Route>> routes, EventCodec codec, Map<String, String> mark) {
        this.route = route;
        this.routes = routes;
        this.codec = codec;
        this.mark = mark;
    }

    public NewRow rowFor(Envelope delivered, Body body) {
        Optional<Route.Key> key;
        long lane;
        try {
            Object event =
                    codec.read(new Payload(delivered.type(), delivered.version(), body.payload()), route.eventType);
            key = GivenKey.isOn(delivered)
                    ? Optional.of(new Route.Key(body.key()))
                    : keyOf(event, delivered.handler(), body.key());
            lane = route.laneOf(event, key);
        } catch (UnreadableEvent e) {
            // The row fails when it is delivered, where an operator sees it. It must not end the replay.
            key = Optional.of(new Route.Key(body.key()));
            lane = route.laneOf(body, key);
        }
        var envelope = new Envelope(
                DeliveryIds.next(),
                route.queue,
                route.handler,
                lane,
                delivered.type(),
                delivered.version(),
                delivered.firedAt(),
                delivered.occurredAt(),
                delivered.context(),
                GivenKey.mark(marked(delivered.trace()), GivenKey.isOn(delivered)));
        return new NewRow(envelope, new Body(key.map(Route.Key::text).orElse(null), body.payload()), 0);
    }

    /** Release 1.0.0 marked no key as given. A stored key that the first handler would not have chosen must have been. */
    private Optional<Route.Key> keyOf(Object event, String firstHandler, @Nullable String storedKey) {
        Optional<Route.Key> own = route.keyOf(event);
        if (storedKey == null) {
            return own;
        }
        var stored = Optional.of(new Route.Key(storedKey));
        return routes.apply(firstHandler)
                .filter(first -> first.eventClass.isInstance(event))
                .map(first -> first.keyOf(event).equals(stored) ? own : stored)
                .orElseGet(() -> own.or(() -> stored));
    }

    private String marked(String trace) {
        var headers = new HashMap<>(Headers.read(trace));
        headers.keySet().removeIf(name -> name.startsWith(OWN_HEADERS));
        headers.putAll(mark);
        String written = Headers.write(headers);
        return written.length() <= Headers.MAX_LENGTH ? written : Headers.write(mark);
    }
}
