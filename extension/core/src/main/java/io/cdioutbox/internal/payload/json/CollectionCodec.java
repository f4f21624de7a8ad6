package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.DeclaredType;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** A collection, stored as an array in its own order. */
record CollectionCodec(Class<?> type, Supplier<Object> factory, TypeCodec element) implements TypeCodec {
    private static final String SET = "Set";

    static TypeCodec of(DeclaredType type, TypeCodecs codecs) {
        DeclaredType element = type.argumentOf(Iterable.class, 0);
        return new CollectionCodec(
                type.raw(), Containers.factory(type.raw(), element.raw()), codecs.forMember(element));
    }

    @Override
    public void write(Object value, JsonOutput out) {
        if (!(value instanceof Collection<?> items)) {
            throw wrongClass(value, Collection.class);
        }
        if (value instanceof Set && leavesKindOpen()) {
            out.named(SET, asSet(), value);
            return;
        }
        Containers.check(value, type);
        out.startArray(value);
        for (Object item : items) {
            element.writeNullable(item, out);
        }
        out.end();
    }

    @Override
    public Object read(JsonValue json) {
        if (leavesKindOpen()
                && json instanceof JsonObject named
                && named.getString(TYPE, "").equals(SET)) {
            return asSet().read(UntypedCodec.valueOf(named));
        }
        JsonArray stored = expect(JsonArray.class, json);
        @SuppressWarnings("unchecked")
        Collection<Object> items = (Collection<Object>) factory.get();
        items.clear();
        for (JsonValue item : stored) {
            items.add(element.readNullable(item));
        }
        if (items.size() != stored.size()) {
            throw Containers.entriesLost();
        }
        return items;
    }

    @Override
    public List<TypeCodec> parts() {
        return List.of(element);
    }

    /** A set never equals a list, so a set is stored with a type name where the member could hold either. */
    private boolean leavesKindOpen() {
        return type == Collection.class || type == Iterable.class;
    }

    private TypeCodec asSet() {
        return new CollectionCodec(Set.class, LinkedHashSet::new, element);
    }
}
