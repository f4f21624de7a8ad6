package io.cdioutbox.internal.store;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The store as {@code fire} needs it. Each method runs in the firing transaction, and throws {@link StoreException}.
 */
public interface EventWriter {

    /**
     * Enlists the store's connection. After a deadlock, some databases roll the transaction back and let the connection
     * go on in a new one. On those this sets a {@link #mark}. On the others, neither this call nor its result costs a
     * statement.
     */
    BooleanSupplier join();

    /** The result checks that the transaction still holds all that it has written so far. Call it exactly once. */
    BooleanSupplier mark();

    /** Inserts a row and returns its id, which is above that of every row inserted before, on any connection. */
    long insert(NewRow row);

    /** Inserts rows with ascending ids, in as few round trips as the database allows. */
    void insertAll(List<NewRow> rows);

    /**
     * Records an event id under each of its type's names, unless any of them has it. Waits for a concurrent
     * transaction with the same id, and leaves this one usable.
     *
     * @return false for a duplicate
     */
    boolean claimEventId(Claim claim);

    /** Those of the transaction's successful claims that a rollback to a savepoint has undone. */
    Set<Claim> undone(Collection<Claim> claims);

    /**
     * A transaction's claim of an event id.
     *
     * @param time in milliseconds since the epoch; it also distinguishes two claims of the same id
     */
    record Claim(List<String> typeNames, String eventId, long time) implements Serializable {}
}
