package io.cdioutbox.internal.payload.value;

import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.PayloadLimits;
import jakarta.json.JsonValue;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compares a value with its copy field by field, since {@code equals} may be missing, or may look at an id only. */
public final class DeepEquality {
    private static final String HERE = "";

    private DeepEquality() {}

    public static boolean same(@Nullable Object value, @Nullable Object copy) {
        return difference(value, copy) == null;
    }

    /**
     * Like {@link #difference}, for a value that the application's own code has converted. It may have caches, so
     * {@code equals} is enough, provided that keys still match as before: a map that ignores case equals one that does
     * not.
     */
    public static @Nullable String differenceUnlessEqual(Object value, Object copy) {
        boolean equal = !(value instanceof URL)
                && value.equals(copy)
                && keepsLookups(value, copy, Collections.newSetFromMap(new IdentityHashMap<>()));
        return equal ? null : difference(value, copy);
    }

    /** The innermost member that differs; the empty string if the values themselves do; null if nothing does. */
    public static @Nullable String difference(@Nullable Object value, @Nullable Object copy) {
        return compare(value, copy, 0);
    }

    @SuppressWarnings("ReferenceEquality")
    private static @Nullable String compare(@Nullable Object value, @Nullable Object copy, int depth) {
        // Reflection boxes a primitive anew each time.
        if (value == copy || (value instanceof Number && DeclaredType.isJdk(value.getClass()) && value.equals(copy))) {
            return null;
        }
        if (value == null || copy == null || depth > 2 * PayloadLimits.MAX_DEPTH || !KeyMatching.isKept(value, copy)) {
            return HERE;
        }
        if (value instanceof Set<?> set) {
            return copy instanceof Set<?> other ? unordered(set, other, item -> item, item -> null, depth) : HERE;
        }
        if (value instanceof Map<?, ?> map) {
            return copy instanceof Map<?, ?> other
                    ? DeepEquality.<Map.Entry<?, ?>>unordered(
                            map.entrySet(), other.entrySet(), Map.Entry::getKey, Map.Entry::getValue, depth)
                    : HERE;
        }
        if (value instanceof Collection<?> items) {
            return copy instanceof Collection<?> other && !(copy instanceof Set) ? inOrder(items, other, depth) : HERE;
        }
        if (value instanceof Object[] items) {
            return copy instanceof Object[] other ? inOrder(Arrays.asList(items), Arrays.asList(other), depth) : HERE;
        }
        if (value.getClass() != copy.getClass()) {
            return HERE;
        }
        if (value instanceof Optional<?> optional) {
            return compare(optional.orElse(null), ((Optional<?>) copy).orElse(null), depth + 1);
        }
        if (value instanceof URL) {
            // URL.equals makes a DNS query.
            return value.toString().equals(copy.toString()) ? null : HERE;
        }
        if (value instanceof Enum || DeclaredType.isJdk(value.getClass()) || value instanceof JsonValue) {
            return Objects.deepEquals(value, copy) ? null : HERE;
        }
        return byFields(value, copy, depth);
    }

    /**
     * Compares the key matching of the sets and maps in two equal values. A part that only one of them has is a cache.
     */
    @SuppressWarnings("ReferenceEquality")
    private static boolean keepsLookups(@Nullable Object value, @Nullable Object copy, Set<Object> visited) {
        if (value == null
                || copy == null
                || value == copy
                || Scalars.of(value.getClass()) != null
                || !visited.add(value)) {
            return true;
        }
        if (!KeyMatching.isKept(value, copy)) {
            return false;
        }
        if (value instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
            return map.entrySet().stream()
                    .allMatch(entry -> entry.getKey() == null
                            || keepsLookups(entry.getValue(), other.get(entry.getKey()), visited));
        }
        if (value instanceof List<?> items && copy instanceof List<?> other && items.size() == other.size()) {
            Iterator<?> copies = other.iterator();
            return items.stream().allMatch(item -> keepsLookups(item, copies.next(), visited));
        }
        if (value instanceof Optional<?> optional && copy instanceof Optional<?> other) {
            return keepsLookups(optional.orElse(null), other.orElse(null), visited);
        }
        return value.getClass() != copy.getClass()
                || Fields.storedFieldsOf(value.getClass()).stream()
                        .filter(Field::trySetAccessible)
                        .allMatch(field -> keepsLookups(Fields.get(field, value), Fields.get(field, copy), visited));
    }

    private static @Nullable String byFields(Object value, Object copy, int depth) {
        for (Field field : Fields.storedFieldsOf(value.getClass())) {
            if (!field.trySetAccessible()) {
                return value.equals(copy) ? null : HERE;
            }
            String difference = compare(Fields.get(field, value), Fields.get(field, copy), depth + 1);
            if (difference != null) {
                return difference.isEmpty() ? Fields.placeOf(field) : difference;
            }
        }
        return UnstoredState.needsEquals(value) && !UnstoredState.areEqual(value, copy) ? HERE : null;
    }

    private static @Nullable String inOrder(Collection<?> items, Collection<?> copies, int depth) {
        if (items.size() != copies.size()) {
            return HERE;
        }
        Iterator<?> copy = copies.iterator();
        for (Object item : items) {
            String difference = compare(item, copy.next(), depth + 1);
            if (difference != null) {
                return difference;
            }
        }
        return null;
    }

    /** Pairs each item with the copy that has an equal key. If there is none, it tries every remaining copy. */
    private static <T> @Nullable String unordered(
            Collection<? extends T> items,
            Collection<? extends T> copies,
            Function<T, @Nullable Object> key,
            Function<T, @Nullable Object> content,
            int depth) {
        Map<Object, T> unpaired = new LinkedHashMap<>();
        copies.forEach(copy -> unpaired.put(key.apply(copy), copy));
        if (items.size() != unpaired.size()) {
            return HERE;
        }
        for (T item : items) {
            Object name = key.apply(item);
            List<Object> expected = Arrays.asList(name, content.apply(item));
            Collection<T> candidates =
                    unpaired.containsKey(name) ? Collections.singleton(unpaired.get(name)) : unpaired.values();
            String difference = HERE;
            for (T candidate : candidates) {
                difference = inOrder(expected, Arrays.asList(key.apply(candidate), content.apply(candidate)), depth);
                if (difference == null) {
                    unpaired.remove(key.apply(candidate));
                    break;
                }
            }
            if (difference != null) {
                return difference;
            }
        }
        return null;
    }
}
