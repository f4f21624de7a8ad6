package io.cdioutbox.internal.aggregate;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Like a {@code WeakHashMap}, but it never calls a key's {@code equals}, which an entity may base on its id. */
final class WeakIdentityMap<V> {
    private final Map<Key, V> values = new HashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    void put(Object key, V value) {
        for (Reference<?> gone; (gone = collected.poll()) != null; ) {
            values.remove(gone);
        }
        values.put(new Key(key, collected), value);
    }

    Optional<V> get(Object key) {
        return values.isEmpty() ? Optional.empty() : Optional.ofNullable(values.get(new Key(key, null)));
    }

    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object referent, @Nullable ReferenceQueue<Object> queue) {
            super(referent, queue);
            hash = System.identityHashCode(referent);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            Object referent = get();
            return this == other || (referent != null && other instanceof Key key && key.refersTo(referent));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
