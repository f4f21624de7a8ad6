package io.cdioutbox.internal.jpa;

import java.util.function.Consumer;

/** A Hibernate session or an EclipseLink unit of work. Two instances are equal if they wrap the same one. */
interface PersistenceContext {
    /**
     * Writes the changes as the commit would.
     *
     * @throws UsedContexts.CannotShare if that is not possible, or if the context has a setting that would outlast it
     */
    void flush();

    /** Forgets all entities and passes them on, or returns false if the provider still needs them for the commit. */
    boolean clear(Consumer<DetachedEntity> detached);
}
