package io.cdioutbox;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the record component, field or getter that holds an event's key. Events with the same key reach a bean's
 * handlers one at a time, in the order of firing, unless {@link Durable} sets another {@link Ordering}. Keys are
 * compared as text, exactly, and null is a key like any other. For a key of several parts, return a record.
 *
 * <pre>{@code
 * public record OrderPlaced(@OrderingKey UUID orderId, BigDecimal total) {}
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.FIELD, ElementType.METHOD})
public @interface OrderingKey {}
