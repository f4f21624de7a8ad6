package io.cdioutbox;

import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Lets a JPA entity raise events when it cannot extend {@link AggregateRoot}. The entity must name the listener and
 * declare the field shown here. Otherwise {@code raise} throws {@link IllegalStateException}.
 *
 * <pre>{@code
 * @Entity
 * @EntityListeners(AggregateListener.class)
 * public class Invoice extends Document implements Aggregate {
 *     @Transient
 *     private RaisedEvents raised;
 * }
 * }</pre>
 */
public interface Aggregate {

    /** See {@link AggregateRoot#raise(Object)}. */
    default void raise(Object event) {
        AggregateProvider.get().raise(this, event);
    }

    /** See {@link AggregateRoot#raise(Supplier)}. */
    default void raise(Supplier<?> event) {
        AggregateProvider.get().raise(this, event);
    }

    /** See {@link AggregateRoot#raise(Function)}. */
    default <A> void raise(Function<A, ?> event) {
        AggregateProvider.get().raise(this, event);
    }
}
