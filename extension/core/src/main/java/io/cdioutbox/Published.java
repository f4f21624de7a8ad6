package io.cdioutbox;

import jakarta.enterprise.inject.Stereotype;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Sends the events of this class, and of its subtypes, to a message broker. Each is stored in the transaction that fires
 * it, and sent after the commit as a {@link BrokerMessage}: at least once, and in the order of its {@link OrderingKey}.
 * While the broker is down, the events wait in the outbox.
 *
 * <pre>{@code
 * @Published(to = "kafka:orders")
 * public record OrderPlaced(@OrderingKey UUID orderId, BigDecimal total) {}
 * }</pre>
 *
 * <p>The deployment fails if the broker's jar or its address is missing. The setting
 * {@code outbox.publish.destinations} overrides this annotation, and must name a class that is outside the application's
 * own archives. An event that came from {@link Outbox#receive} is not sent again.
 */
@Documented
@Stereotype // So that CDI shows the class to the outbox, although it is no bean.
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Published {

    /**
     * One or more destinations: {@code kafka:} and a topic, or {@code jms:} and the JNDI name of a queue or a topic.
     * Each has a queue of its own in the outbox, such as {@code kafka.orders}.
     */
    String[] to();
}
