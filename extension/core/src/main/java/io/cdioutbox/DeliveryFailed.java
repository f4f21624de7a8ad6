package io.cdioutbox;

import org.jspecify.annotations.Nullable;

/**
 * A CDI event, fired after each failed attempt has been recorded. Its observers cannot change the outcome.
 *
 * @param delivery the attempt that failed
 * @param event the event, or null if it could not be read
 * @param cause what the handler, or its commit, threw
 * @param last whether the event is now a dead letter
 */
@ProvidedByOutbox
public record DeliveryFailed(Delivery delivery, @Nullable Object event, Throwable cause, boolean last) {}
