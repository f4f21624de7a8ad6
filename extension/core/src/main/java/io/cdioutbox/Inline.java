package io.cdioutbox;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an observer method run after the firing transaction has committed, before its caller goes on. A rollback runs
 * nothing. Without a transaction, the observer runs at once. Nothing is stored or retried, and a crash skips the call,
 * so use {@link Durable} for work that must not be lost.
 *
 * <pre>{@code
 * @Inline
 * void evict(@Observes PriceChanged event) {
 *     cache.remove(event.product());
 * }
 * }</pre>
 *
 * <p>The observer starts outside any transaction, and may begin one. The setting {@code outbox.inline.mode} says how
 * several observers of one event run. An exception is logged, and may reach the caller as an {@link InlineFailure}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Inline {}
