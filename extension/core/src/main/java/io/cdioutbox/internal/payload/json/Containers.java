package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.unstorable;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.Constructors;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.KeyMatching;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the collection or map to read a declared type into, and refuses those that a copy would not replace. */
final class Containers {
    @SuppressWarnings("JdkObsolete") // Of the queues, only LinkedList takes null and has an equals.
    private static final List<Supplier<Object>> STANDARD = List.of(
            ArrayList::new,
            LinkedHashSet::new,
            TreeSet::new,
            LinkedList::new,
            LinkedHashMap::new,
            TreeMap::new,
            ConcurrentHashMap::new);

    private static final Set<String> LAZY = Set.of(
            "org.hibernate.collection.spi.PersistentCollection",
            "org.eclipse.persistence.indirection.IndirectContainer");

    private static final String OWN_ORDER = "with its own way to compare";

    private Containers() {}

    /** A factory of empty containers of the type. For a map, {@code element} is its key type. */
    @SuppressWarnings({"unchecked", "rawtypes"})
    static Supplier<Object> factory(Class<?> type, Class<?> element) {
        for (Supplier<Object> standard : STANDARD) {
            if (type.isInstance(standard.get())) {
                return standard;
            }
        }
        if (type == EnumSet.class && element.isEnum()) {
            return () -> EnumSet.noneOf((Class) element);
        }
        if (type == EnumMap.class && element.isEnum()) {
            return () -> new EnumMap(element);
        }
        Constructor<?> constructor = Constructors.find(type);
        if (constructor == null
                || Modifier.isAbstract(type.getModifiers())
                || !Fields.fieldsOf(type).isEmpty()) {
            throw unstorable(
                    type,
                    "which cannot be rebuilt from its contents. Declare a List, Set or Map, or give it a JsonbAdapter.");
        }
        return () -> Constructors.create(constructor);
    }

    static void check(Object value, Class<?> declared) {
        Class<?> actual = value.getClass();
        if (!declared.isInstance(value)
                || (actual != declared && !declared.isInterface() && !DeclaredType.isJdk(actual))) {
            throw wrongClass(value, declared);
        }
        if (!DeclaredType.isJdk(actual) && isLazy(actual)) {
            throw new MappingException(
                    "holds a lazy JPA collection. Put a copy in the event, such as List.copyOf(...).");
        }
        String extra = beyondContents(value, declared);
        if (extra != null) {
            throw new MappingException(
                    "holds a " + actual.getName() + " " + extra + ", and only its contents can be stored."
                            + " Copy it to a List, a LinkedHashSet or a LinkedHashMap, or give the member a JsonbAdapter.");
        }
    }

    static MappingException entriesLost() {
        return new MappingException("is stored with entries that its type would merge or refuse. Add an Upcaster.");
    }

    private static @Nullable String beyondContents(Object value, Class<?> declared) {
        if (value instanceof PriorityQueue
                || value instanceof PriorityBlockingQueue
                || value instanceof IdentityHashMap) {
            return OWN_ORDER;
        }
        if (declared == List.class) {
            return null;
        }
        // A member that is declared as sorted is read back in natural order.
        if (SortedSet.class.isAssignableFrom(declared)) {
            return ((SortedSet<?>) value).comparator() == null ? null : OWN_ORDER;
        }
        if (SortedMap.class.isAssignableFrom(declared)) {
            return ((SortedMap<?, ?>) value).comparator() == null ? null : OWN_ORDER;
        }
        // A container class of the application is read back as that class, and so matches keys as before.
        return DeclaredType.isJdk(declared) ? KeyMatching.describe(value) : null;
    }

    private static boolean isLazy(Class<?> type) {
        return DeclaredType.hierarchy(type).stream().anyMatch(parent -> LAZY.contains(parent.getName()));
    }
}
