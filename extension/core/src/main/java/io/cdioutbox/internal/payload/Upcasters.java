package io.cdioutbox.internal.payload;

import static io.cdioutbox.internal.payload.type.MappingException.expect;

import io.cdioutbox.Upcaster;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.MappingException;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The application's upcasters, as one chain for each class. */
final class Upcasters {
    private final Map<Class<?>, NavigableMap<Integer, Upcaster>> chains = new LinkedHashMap<>();
    private final List<EventProblem> problems = new ArrayList<>();

    Upcasters(List<Upcaster> upcasters) {
        for (Upcaster upcaster : upcasters) {
            add(upcaster, problem -> problems.add(new EventProblem(null, nameOf(upcaster) + ": " + problem)));
        }
        chains.forEach(this::checkForGap);
    }

    Set<Class<?>> types() {
        return chains.keySet();
    }

    List<EventProblem> problems() {
        return problems;
    }

    /** Converts stored JSON to what the current version of the class would have written. */
    JsonValue upcast(Class<?> type, int storedVersion, JsonValue stored) {
        int current = EventTypes.version(type);
        if (storedVersion > current) {
            throw new MappingException("is stored as version " + storedVersion + " of " + type.getName()
                    + ", and this node has version " + current + ". Deploy the newer version.");
        }
        JsonValue json = stored;
        for (int version = storedVersion; version < current; version++) {
            Upcaster upcaster = chains.getOrDefault(type, new TreeMap<>()).get(version);
            if (upcaster == null) {
                throw new MappingException("is stored as version " + storedVersion + " of " + type.getName()
                        + ". Add an Upcaster from version " + version + ".");
            }
            json = apply(upcaster, expect(JsonObject.class, json));
        }
        return json;
    }

    private static JsonObject apply(Upcaster upcaster, JsonObject json) {
        JsonObject next;
        try {
            next = upcaster.upcast(json);
        } catch (RuntimeException e) {
            throw MappingException.thrownBy(nameOf(upcaster), e);
        }
        if (next == null) {
            throw new MappingException(
                    "was turned into null by " + nameOf(upcaster) + ". Return the next version's JSON.");
        }
        return next;
    }

    private void add(Upcaster upcaster, Consumer<String> report) {
        Class<?> type = upcaster.type();
        int from = upcaster.fromVersion();
        if (type == null) {
            report.accept("type() is null. Return the event's class.");
            return;
        }
        String reads = "reads version " + from + " of " + type.getName();
        int current = EventTypes.version(type);
        if (from < 1 || from >= current) {
            report.accept("it " + reads + ", which is at " + current
                    + ", so it would never run. Raise the version in @EventType, or correct fromVersion().");
            return;
        }
        Upcaster other = chains.computeIfAbsent(type, key -> new TreeMap<>()).putIfAbsent(from, upcaster);
        if (other != null) {
            report.accept(nameOf(other) + " also " + reads + ". Keep one of them.");
        }
    }

    /** The application may delete its oldest upcasters, but the remaining ones must lead to the current version. */
    private void checkForGap(Class<?> type, NavigableMap<Integer, Upcaster> chain) {
        int next = chain.firstKey();
        while (chain.containsKey(next)) {
            next++;
        }
        if (next < EventTypes.version(type)) {
            problems.add(EventProblem.in(
                    type,
                    "no Upcaster reads version " + next + ", so version " + chain.firstKey() + " cannot reach version "
                            + EventTypes.version(type) + ". Add one."));
        }
    }

    /** Without the suffix of a CDI proxy. */
    private static String nameOf(Upcaster upcaster) {
        return upcaster.getClass().getName().replaceFirst("\\$Proxy\\$.*", "");
    }
}
