package io.cdioutbox;

import java.util.Iterator;
import java.util.List;

/**
 * Several events that a {@link Durable} handler gets in one call, and so in one transaction. Fire the events one by one
 * as usual. A batch holds what is waiting, up to {@link Durable#batchSize()}, and never waits to fill. It keeps the
 * order of each lane, and all its events have the same {@linkplain ContextPropagator context}, apart from headers that
 * {@linkplain ContextPropagator#onlyInforms() only inform}.
 *
 * <pre>{@code
 * @Durable
 * void index(@Observes Batch<OrderPlaced> batch) {
 *     search.addAll(batch.events());
 * }
 * }</pre>
 *
 * <p>If the handler throws, the outbox retries smaller parts, so that one bad event does not fail the others.
 *
 * @param <T> the type of the events
 */
@ProvidedByOutbox
public interface Batch<T> extends Iterable<T> {

    /** The events. There is at least one. */
    List<T> events();

    /** The delivery of each event, in the order of {@link #events()}. */
    List<Delivery> deliveries();

    /** The number of events. */
    default int size() {
        return events().size();
    }

    @Override
    default Iterator<T> iterator() {
        return events().iterator();
    }
}
