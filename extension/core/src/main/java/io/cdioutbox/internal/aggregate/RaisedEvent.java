package io.cdioutbox.internal.aggregate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code raise}. A detached entity and its merged copies share it, perhaps on several threads. One
 * transaction at a time may claim it. Serialized entities contain the names of this class and its fields.
 */
final class RaisedEvent implements Comparable<RaisedEvent>, Serializable {
    private static final long serialVersionUID = 1L;
    private static final AtomicLong POSITIONS = new AtomicLong();

    private enum State {
        FREE,
        CLAIMED,
        COMMITTED
    }

    /** The event, or a {@link Supplier} or {@link Function} that makes it. */
    @SuppressWarnings("serial") // Serializing an entity then fails, which is better than losing its event.
    private final Object source;

    private transient long position = POSITIONS.incrementAndGet();
    private State state = State.FREE;
    private transient @Nullable TransactionEvents claimant;

    RaisedEvent(Object source) {
        this.source = requireNonNull(source, "raise needs an event, and was given null");
    }

    /** Whether the event will be made from the instance that raised it, rather than from the one that is saved. */
    boolean readsOriginal() {
        return source instanceof Supplier;
    }

    @SuppressWarnings("unchecked") // A function of another type than its entity fails the transaction.
    Object eventOf(Object saved) {
        Object event = source;
        if (source instanceof Supplier<?> supplier) {
            event = supplier.get();
        } else if (source instanceof Function<?, ?> function) {
            event = ((Function<Object, ?>) function).apply(saved);
        }
        return requireNonNull(event, () -> saved.getClass().getName() + " raised a function that made no event");
    }

    /** Returns false if this transaction has claimed it already, or an earlier one has fired it. */
    synchronized boolean claim(TransactionEvents transaction, Object saved) {
        if (state == State.FREE) {
            state = State.CLAIMED;
            claimant = transaction;
            return true;
        }
        if (state == State.CLAIMED && !transaction.equals(claimant)) {
            // If the other one rolled back, this one would have saved the change without its event.
            throw new IllegalStateException(saved.getClass().getName() + " has raised events that another"
                    + " transaction is saving. Merge it once that has ended, or load it anew.");
        }
        return false;
    }

    synchronized void complete(boolean committed) {
        state = committed ? State.COMMITTED : State.FREE;
        claimant = null;
    }

    synchronized boolean isCommitted() {
        return state == State.COMMITTED;
    }

    @Override
    public int compareTo(RaisedEvent other) {
        return Long.compare(position, other.position);
    }

    /**
     * Takes a new position, since positions are local to a JVM. Events are deserialized in order, so the order is kept.
     */
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        position = POSITIONS.incrementAndGet();
        in.defaultReadObject();
    }
}
