package io.cdioutbox;

import java.util.Iterator;
import java.util.List;

/**
 * The events that were waiting for a handler, delivered together in one transaction. A batch never waits to fill. It
 * keeps the order of each lane, and holds events of one propagated context only. When it fails it is split until the
 * failing event stands alone, and only that event uses up an attempt.
 *
 * <pre>{@code
 * @Durable
 * void index(@Observes Batch<OrderPlaced> batch) {
 *     search.addAll(batch.events());
 * }
 * }</pre>
 *
 * @param <T> the type of the events
 */
@ProvidedByOutbox
public interface Batch<T> extends Iterable<T> {

    /** The events: at least one. */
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
