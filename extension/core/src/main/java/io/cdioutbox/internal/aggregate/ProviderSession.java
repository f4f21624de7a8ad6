package io.cdioutbox.internal.aggregate;

import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;

/** A provider's session. Two of these are equal if they stand for the same one. */
interface ProviderSession {

    boolean usesJta();

    /** The calling thread's transaction, which JTA shows to providers and not to applications. */
    Transaction transaction() throws SystemException;

    /** Writes its changes, if the commit would and still can. */
    void flush();
}
