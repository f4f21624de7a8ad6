package io.cdioutbox;

import org.jspecify.annotations.Nullable;

/**
 * A waiting event, and the one that must go before it.
 *
 * @param head the first event of its {@linkplain Ordering lane}, without its payload. It is null if the event is itself
 *     the first, keeps no order, or is delayed and has yet to join its lane.
 */
@ProvidedByOutbox
public record LanePosition(WaitingEvent event, @Nullable WaitingEvent head) {}
