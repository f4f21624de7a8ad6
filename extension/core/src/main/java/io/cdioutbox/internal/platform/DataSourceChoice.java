package io.cdioutbox.internal.platform;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.net.URL;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Chooses the data source for the outbox's tables: the configured one, or else the one that all JTA units use. */
public final class DataSourceChoice {
    public static final String SERVER_DEFAULT = "java:comp/DefaultDataSource";

    /** No data source can be used. The message gives the reason and the remedy. */
    @SuppressWarnings("serial")
    public static final class Refused extends Exception {
        public Refused(String problem) {
            super(problem);
        }
    }

    private final Set<PersistenceUnit> units = new LinkedHashSet<>();
    private @Nullable String unreadable;

    /** Reads the {@code persistence.xml} files that the class loader sees. */
    DataSourceChoice(ClassLoader application) {
        try {
            for (URL file : Collections.list(application.getResources("META-INF/persistence.xml"))) {
                units.addAll(PersistenceUnit.read(file));
            }
        } catch (IOException | IllegalStateException e) {
            unreadable = e.getMessage();
        }
    }

    /** Whether the persistence units that a class loader sees use more than one JTA data source. */
    public static boolean unitsDiffer(ClassLoader application) {
        return new DataSourceChoice(application).ofUnits().size() > 1;
    }

    /** Returns a JNDI name. The units that use a named store's data source do not count, unless there is no other. */
    String forDefaultStore(Optional<String> configuredName, Collection<String> ofNamedStores) throws Refused {
        if (configuredName.isPresent()) {
            return checked(configuredName.get());
        }
        if (unreadable != null) {
            throw notSet(unreadable + " Or set it to the JNDI name of the application's JTA data source.");
        }
        var remaining = new LinkedHashSet<>(units);
        remaining.removeIf(unit -> ofNamedStores.contains(unit.jtaDataSource().orElse(SERVER_DEFAULT)));
        return sharedBy(jtaCandidates(remaining).isEmpty() ? units : remaining);
    }

    /** Returns the name, unless a unit shows that it is no JTA data source. */
    String checked(String name) throws Refused {
        for (PersistenceUnit unit : units) {
            if (unit.nonJtaDataSource().equals(Optional.of(name))
                    && !jtaCandidates(units).containsKey(name)) {
                throw new Refused(
                        name + " is the non-jta-data-source of the persistence unit '" + unit.name()
                                + "', so events would not commit with the transaction that fires them. Name a JTA data source.");
            }
        }
        return name;
    }

    /** The JTA data sources of all units. */
    Set<String> ofUnits() {
        return jtaCandidates(units).keySet();
    }

    Set<String> jtaUnits() {
        return units.stream()
                .filter(PersistenceUnit::jta)
                .map(PersistenceUnit::name)
                .collect(toSet());
    }

    /** The JTA data source of the units with this name, unless they disagree. */
    Optional<String> ofUnit(String name) {
        var named = new LinkedHashSet<>(units);
        named.removeIf(unit -> !unit.name().equals(name));
        Set<String> dataSources = jtaCandidates(named).keySet();
        return dataSources.size() == 1 ? dataSources.stream().findFirst() : Optional.empty();
    }

    private static String sharedBy(Set<PersistenceUnit> units) throws Refused {
        if (units.isEmpty()) {
            throw notSet("no persistence unit was found to take a data source from."
                    + " Set it to the JNDI name of the application's JTA data source.");
        }
        Map<String, String> candidates = jtaCandidates(units);
        if (candidates.isEmpty()) {
            throw notSet("every persistence unit is RESOURCE_LOCAL ("
                    + units.stream().map(PersistenceUnit::name).collect(joining(", "))
                    + "), so events could not commit with the entities. Give a unit transaction-type=\"JTA\" and a"
                    + " jta-data-source.");
        }
        if (candidates.size() > 1) {
            throw notSet("the persistence units use different data sources: "
                    + candidates.entrySet().stream()
                            .map(candidate -> candidate.getKey() + " (" + candidate.getValue() + ")")
                            .collect(joining(", "))
                    + ". Set it to one of them. If transactions on another fire events too, declare that one"
                    + " in outbox.store.<name>.datasource.");
        }
        String name = candidates.keySet().iterator().next();
        if (name.contains("${")) {
            throw notSet("the persistence unit names its data source by the expression " + name
                    + ", which only the server can read. Set it to the JNDI name.");
        }
        return name;
    }

    private static Refused notSet(String problem) {
        return new Refused("it is not set, and " + problem);
    }

    /** Each JTA data source, with the names of the units that use it. */
    private static Map<String, String> jtaCandidates(Set<PersistenceUnit> units) {
        return units.stream()
                .filter(PersistenceUnit::jta)
                .collect(groupingBy(
                        unit -> unit.jtaDataSource().orElse(SERVER_DEFAULT),
                        TreeMap::new,
                        mapping(PersistenceUnit::name, joining(", "))));
    }
}
