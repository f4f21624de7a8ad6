package io.cdioutbox;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the member that identifies an event, so that duplicates are not stored. If an event of the same type and id was
 * fired within {@code outbox.event-id.retention}, no handler gets the new one, and the caller's transaction goes on.
 * Ids are compared as text. An event whose id is null is never a duplicate.
 *
 * <pre>{@code
 * public record PaymentReceived(@EventId String providerEventId, BigDecimal amount) {}
 * }</pre>
 *
 * <p>Plain observers still get a duplicate from {@code Event.fire}, but not from {@link Outbox.Firing#fire()}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.FIELD, ElementType.METHOD})
public @interface EventId {}
