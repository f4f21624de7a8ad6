package io.cdioutbox.internal.jpa;

import jakarta.persistence.Embeddable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an entity held when it was cleared, to find a later change that no flush would write. */
final class DetachedEntity {
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                    .flatMap(declaring -> Stream.of(declaring.getDeclaredFields()))
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && !isAddedByProvider(field))
                    .toList();
            return fields.stream().filter(Field::trySetAccessible).toList();
        }
    };

    final Object entity;
    private final Predicate<Object> isLoaded;
    private final List<@Nullable Object> state;

    /** {@code isLoaded} tells whether a collection can be read without a query. */
    DetachedEntity(Object entity, Predicate<Object> isLoaded) {
        this.entity = entity;
        this.isLoaded = isLoaded;
        state = stateNow();
    }

    private static boolean isAddedByProvider(Field field) {
        return field.getName().startsWith("_persistence_") || field.getName().startsWith("$$_");
    }

    /** It compares references, since the {@code equals} of an entity may load it. A primitive is boxed anew each time. */
    boolean hasChanged() {
        List<@Nullable Object> now = stateNow();
        return now.size() != state.size()
                || IntStream.range(0, now.size()).anyMatch(i -> !isSame(state.get(i), now.get(i)));
    }

    private static boolean isSame(@Nullable Object before, @Nullable Object now) {
        return before == now
                || ((now instanceof Number || now instanceof Character || now instanceof Boolean)
                        && now.equals(before));
    }

    private List<@Nullable Object> stateNow() {
        var values = new ArrayList<@Nullable Object>();
        addFields(entity, values);
        return values;
    }

    private void addFields(Object owner, List<@Nullable Object> values) {
        for (Field field : FIELDS.get(owner.getClass())) {
            Object value = read(field, owner);
            values.add(value);
            if (value instanceof Collection<?> elements && isLoaded.test(value)) {
                values.addAll(elements);
            } else if (value instanceof Map<?, ?> map && isLoaded.test(value)) {
                values.addAll(map.values());
            } else if (value != null && value.getClass().isAnnotationPresent(Embeddable.class)) {
                addFields(value, values);
            }
        }
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(field + " was made accessible, and is not", e);
        }
    }
}
