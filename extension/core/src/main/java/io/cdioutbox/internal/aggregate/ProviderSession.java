package io.cdioutbox.internal.aggregate;

import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import java.util.Optional;

/** A Hibernate session or an EclipseLink unit of work. Two instances are equal if they wrap the same one. */
interface ProviderSession {

    /** A persistence unit. The modules of an EAR may use one name for different units. */
    record Unit(String name, ClassLoader loader) {}

    /** Empty if the provider was started without JPA. */
    Optional<Unit> unit();

    boolean usesJta();

    /** The calling thread's transaction. JTA gives it to JPA providers, but not to applications. */
    Transaction transaction() throws SystemException;

    /** Writes the session's changes, unless the commit would not write them or it is too late. */
    void flush();
}
