package io.cdioutbox;

import jakarta.enterprise.inject.Stereotype;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives an event class a stored name and a version, so that stored events can be read after you rename or change it.
 *
 * <pre>{@code
 * @EventType(name = "order-placed", version = 2, aliases = "com.shop.OrderCreated")
 * public record OrderPlaced(UUID orderId, BigDecimal total) {}
 * }</pre>
 */
@Documented
@Stereotype // So that CDI shows the class to the outbox, although it is no bean.
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EventType {

    /** The name that is stored with each event. By default the class's name. No two classes may share a name. */
    String name() default "";

    /** The version of the payload. Raise it when you rename or remove a member, and add an {@link Upcaster}. */
    int version() default 1;

    /** Former names, including former class names. Events that are stored under one of them are read as this class. */
    String[] aliases() default {};
}
