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
 * A JPA entity that raises events. They are fired as CDI events, once and in the order raised, at the end of the JTA
 * transaction that saves the entity. An entity that is never saved fires nothing. It adds no column.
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
 * An entity that has a superclass already implements {@link Aggregate}.
 */
@MappedSuperclass
@EntityListeners(AggregateListener.class)
public abstract class AggregateRoot implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Not {@code @Transient}: an annotated field could decide the access type of the application's entities. */
    private transient @Nullable RaisedEvents raised;

    /** Called by subclasses. */
    protected AggregateRoot() {}

    /** Has {@code event} fired when this entity is saved. */
    protected void raise(Object event) {
        AggregateProvider.get().raise(this, event);
    }

    /**
     * Has an event made once this entity is in the database, and so has its generated id. If a new entity is saved with
     * {@code merge}, only its copy gets that id, and the merge fails: use {@link #raise(Function)} there.
     */
    protected void raise(Supplier<?> event) {
        AggregateProvider.get().raise(this, event);
    }

    /**
     * Has an event made from the instance that was saved, which after a {@code merge} is not this one: {@code
     * raise((Order saved) -> new OrderPlaced(saved.id))}.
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
