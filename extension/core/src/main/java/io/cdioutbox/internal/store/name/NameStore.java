package io.cdioutbox.internal.store.name;

import io.cdioutbox.internal.store.StoreException;
import java.util.function.Supplier;

/** The stored names. Each method joins the calling thread's transaction, and throws {@link StoreException}. */
public interface NameStore {
    /** Runs several calls as one change, in the calling thread's transaction or else in a new one. */
    <T> T atomically(Supplier<T> work);

    /** The text of a name's copies, which is empty if there are none. It takes no lock. */
    String read(String hash);

    /** As {@link #read}, but it locks the name until the transaction ends, even a name that is not stored. */
    String lock(String hash);

    /** Stores the text of a locked name. An empty text deletes the name. */
    void save(String hash, String copies);

    /** Deletes the row of a copy, whatever its revision, and returns whether it was there. */
    boolean delete(NamedCopy copy);
}
