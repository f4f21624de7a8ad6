package io.cdioutbox.internal.aggregate;

import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;

/** A Hibernate session or an EclipseLink unit of work. Two instances are equal if they wrap the same one. */
interface ProviderSession {

    boolean usesJta();

    /** The calling thread's transaction. JTA gives it to JPA providers, but not to applications. */
    Transaction transaction() throws SystemException;

    /** Writes the session's changes, unless the commit would not write them or it is too late. */
    void flush();
}
