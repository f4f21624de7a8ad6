package io.cdioutbox;

import org.jspecify.annotations.Nullable;

/**
 * A CDI event that the outbox fires after it has recorded a failed attempt. Observe it with a plain observer, which
 * runs outside a transaction. An exception from the observer is logged and changes nothing.
 *
 * @param event the event, or null if it could not be read
 * @param cause what the handler, or its commit, threw
 * @param last whether the event is now a dead letter
 */
@ProvidedByOutbox
public record DeliveryFailed(Delivery delivery, @Nullable Object event, Throwable cause, boolean last) {}
