package io.cdioutbox.internal.jpa;

/** A Hibernate session or an EclipseLink unit of work. Two instances are equal if they wrap the same one. */
interface PersistenceContext {
    /**
     * Writes the changes as the commit would.
     *
     * @throws UsedContexts.CannotFlush if it has entities, and that is not possible
     */
    void flush();

    /** Forgets all entities, or returns false if the provider still needs them for the commit. */
    boolean clear();
}
