package io.cdioutbox;

import jakarta.persistence.EntityListeners;
import jakarta.persistence.MappedSuperclass;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The superclass of a JPA entity that raises events. They are fired as CDI events, once and in the order raised, just
 * before the commit of the JTA transaction that saves the entity. An entity that is never saved fires nothing. Raising
 * needs no transaction, but saving an entity that has events fails without one. This class adds no column.
 *
 * <pre>{@code
 * @Entity
 * public class Order extends AggregateRoot {
 *     public void ship() {
 *         status = SHIPPED;
 *         raise(new OrderShipped(id));
 *     }
 * }
 * }</pre>
 *
 * <p>If the entity already has a superclass, implement {@link Aggregate} instead.
 */
@MappedSuperclass
@EntityListeners(AggregateListener.class)
public abstract class AggregateRoot implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Not {@code @Transient}: an annotated field could decide the access type of the application's entities. */
    private transient @Nullable RaisedEvents raised;

    /** Called by subclasses. */
    protected AggregateRoot() {}

    /** Raises an event, which is fired when this entity is saved. The event's class must have no type parameters. */
    protected void raise(Object event) {
        AggregateProvider.get().raise(this, event);
    }

    /**
     * Raises an event that is created after the insert, when this entity has its generated id. If you save a new entity
     * with {@code merge}, only its copy gets the id, so the merge fails. Use {@link #raise(Function)} in that case.
     */
    protected void raise(Supplier<?> event) {
        AggregateProvider.get().raise(this, event);
    }

    /**
     * Raises an event that is created after the insert, from the instance that was saved. It works with both
     * {@code persist} and {@code merge}: {@code raise((Order saved) -> new OrderPlaced(saved.id))}.
     */
    protected <A> void raise(Function<A, ?> event) {
        AggregateProvider.get().raise(this, event);
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        out.writeObject(raised);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        raised = (RaisedEvents) in.readObject();
    }
}
