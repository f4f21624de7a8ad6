package io.cdioutbox;

import java.util.function.Function;
import java.util.function.Supplier;

/**
 * {@link AggregateRoot} for an entity that has a superclass already. The entity names the listener and declares one
 * field, and {@code raise} throws if either is missing.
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

    /** As {@link AggregateRoot#raise(Object)}. */
    default void raise(Object event) {
        AggregateProvider.get().raise(this, event);
    }

    /** As {@link AggregateRoot#raise(Supplier)}. */
    default void raise(Supplier<?> event) {
        AggregateProvider.get().raise(this, event);
    }

    /** As {@link AggregateRoot#raise(Function)}. */
    default <A> void raise(Function<A, ?> event) {
        AggregateProvider.get().raise(this, event);
    }
}
