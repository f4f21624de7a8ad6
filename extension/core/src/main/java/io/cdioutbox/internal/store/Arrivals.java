package io.cdioutbox.internal.store;

import java.util.List;
import java.util.Set;

/**
 * Takes in the events that cross from another store. Each leaves a <em>receipt</em>, so that it arrives once however
 * often it is sent. Call it outside any transaction.
 */
public interface Arrivals {

    /** {@code receipt} is the same each time that the row is sent, and differs for every other. */
    record Arrival(String receipt, NewRow row) {}

    /**
     * Inserts the rows that have not arrived before, in order and in one transaction, and returns where they are. If
     * another transaction is inserting one of them, it inserts nothing until that has ended. If {@code beforeCommit}
     * throws, the transaction rolls back.
     */
    Set<Hint> receive(List<Arrival> arrivals, Runnable beforeCommit);

    /** Lets receipts expire, once the sender has deleted their rows. */
    void release(List<String> receipts);
}
