package io.cdioutbox.internal.payload.value;

import io.cdioutbox.internal.payload.type.ClassCache;
import io.cdioutbox.internal.payload.type.DeclaredType;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Detects sets and maps that match keys differently from a plain copy, for instance by ignoring case. */
public final class KeyMatching {
    /** Nearly every set or map in an event is one of these, and needs no closer look. */
    private static final Set<Class<?>> PLAIN = Stream.of(
                    new HashMap<>(),
                    new LinkedHashMap<>(),
                    new HashSet<>(),
                    new LinkedHashSet<>(),
                    Map.of(),
                    Map.of(1, 1),
                    Set.of(),
                    Set.of(1))
            .map(Object::getClass)
            .collect(Collectors.toUnmodifiableSet());

    private static final List<String> NATURAL_ORDERS = List.of(
            Comparator.naturalOrder().getClass().getName(),
            Comparator.reverseOrder().getClass().getName(),
            "com.google.common.collect.NaturalOrdering",
            "com.google.common.collect.ReverseNaturalOrdering");

    private static final Set<String> LOOKUP_METHODS = Set.of("get", "getOrDefault", "containsKey", "contains");

    /** Whether a class extends a ready-made container of the JDK with lookups of its own. */
    private static final ClassValue<Boolean> OVERRIDES_LOOKUPS = new ClassCache<>(type -> {
        Class<?> base = type;
        while (!DeclaredType.isJdk(base)) {
            base = base.getSuperclass();
        }
        return base != Object.class
                && !Modifier.isAbstract(base.getModifiers())
                && DeclaredType.methodsOf(type)
                        .filter(method -> !method.getDeclaringClass().isInterface())
                        .anyMatch(method -> LOOKUP_METHODS.contains(method.getName()));
    });

    private KeyMatching() {}

    /**
     * How a set or map matches keys, as words to follow its class name in a message. Null if a plain copy does the
     * same.
     */
    public static @Nullable String describe(@Nullable Object value) {
        if (value == null || PLAIN.contains(value.getClass())) {
            return null;
        }
        Set<?> keys = value instanceof Map<?, ?> map ? map.keySet() : value instanceof Set<?> set ? set : null;
        if (keys == null) {
            return null;
        }
        // The JDK's unmodifiable, synchronized and checked views hand out the spliterator of what they wrap.
        Spliterator<?> source = keys.spliterator();
        if (source.getClass().getEnclosingClass() == IdentityHashMap.class) {
            return "that compares by identity";
        }
        if (value instanceof SortedMap<?, ?> sorted) {
            return ofOrder(sorted.comparator(), keys);
        }
        if (value instanceof SortedSet<?> sorted) {
            return ofOrder(sorted.comparator(), keys);
        }
        if (source.hasCharacteristics(Spliterator.SORTED)) {
            return ofOrder(source.getComparator(), keys);
        }
        if (value instanceof Properties properties && !keys.containsAll(properties.stringPropertyNames())) {
            return "with defaults";
        }
        if (OVERRIDES_LOOKUPS.get(value.getClass())) {
            return "with lookups of its own";
        }
        return ignoresCase(keys) ? "that compares without regard to case" : null;
    }

    static boolean isKept(Object value, Object copy) {
        String matching = describe(value);
        return matching == null || matching.equals(describe(copy));
    }

    /** The contents of a set or map, in their order. */
    public static Object plainCopy(Object value) {
        return value instanceof Map<?, ?> map ? new LinkedHashMap<>(map) : new LinkedHashSet<>((Set<?>) value);
    }

    /** A plain copy keeps the order. It finds the same keys only if that order agrees with their {@code equals}. */
    private static @Nullable String ofOrder(@Nullable Comparator<?> comparator, Set<?> keys) {
        if (comparator != null && !NATURAL_ORDERS.contains(comparator.getClass().getName())) {
            return "that compares with a " + comparator.getClass().getName();
        }
        Object key = keys.isEmpty() ? null : keys.iterator().next();
        return key instanceof BigDecimal || (key != null && !UnstoredState.hasEquals(key.getClass()))
                ? "whose keys compare otherwise than by equals"
                : null;
    }

    /** The header maps of HTTP libraries expose no comparator, so this looks up one key in another case. */
    private static boolean ignoresCase(Set<?> keys) {
        for (Object key : keys) {
            if (!(key instanceof String text)) {
                return false;
            }
            String upper = text.toUpperCase(Locale.ROOT);
            String other = upper.equals(text) ? text.toLowerCase(Locale.ROOT) : upper;
            if (!other.equals(text)) {
                return keys.contains(other) && keys.stream().noneMatch(other::equals);
            }
        }
        return false;
    }
}
