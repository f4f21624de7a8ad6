package io.cdioutbox.internal.jpa;

import io.cdioutbox.internal.platform.OptionalApi;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The persistence units whose contexts {@link UsedContexts} can hear of. Any thread may call it. */
public final class PersistenceUnits {
    /** By their session factories. Hibernate reports each unit that can see the outbox's classes. */
    static final Map<Object, HibernateUnit> OF_HIBERNATE = new ConcurrentHashMap<>();

    private final List<EclipseLinkUnits> ofEclipseLink;
    private int additions;

    /** Call it on a thread of the application. */
    public PersistenceUnits() {
        ofEclipseLink = OptionalApi.PERSISTENCE.isPresent() ? EclipseLinkUnits.find() : List.of();
    }

    /** Has every unit report its contexts from now on. Returns a number that rises whenever one did not so far. */
    public synchronized int listen() {
        boolean added = false;
        for (HibernateUnit unit : OF_HIBERNATE.values()) {
            added |= unit.listen();
        }
        for (EclipseLinkUnits units : ofEclipseLink) {
            added |= units.listen();
        }
        return added ? ++additions : additions;
    }

    /** One of the named units that {@link #listen} has not reached. */
    public synchronized Optional<String> unreached(Set<String> names) {
        var left = new HashSet<>(names);
        OF_HIBERNATE.values().forEach(unit -> left.remove(unit.name()));
        ofEclipseLink.forEach(units -> units.names().forEach(left::remove));
        return left.stream().sorted().findFirst();
    }
}
