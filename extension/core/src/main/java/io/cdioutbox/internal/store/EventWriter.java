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
     * Inserts rows in order, and deletes those that the ones with a {@link NewRow#name} replace. Returns the first one's id.
     * The names stay locked until the transaction ends.
     */
    long insertReplacing(List<NewRow> rows);

    /** Deletes the rows under a name, except those with the spared delivery ids. Returns whether there were any. */
    boolean cancel(List<String> hashes, Set<String> spared);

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
