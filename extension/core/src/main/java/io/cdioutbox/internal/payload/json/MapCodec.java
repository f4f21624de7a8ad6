package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.unexpected;

import io.cdioutbox.internal.payload.type.DeclaredType;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map: a JSON object where its keys can be member names, and otherwise an array of key and value pairs. */
record MapCodec(Class<?> type, Supplier<Object> factory, LazyCodec key, TypeCodec element) implements TypeCodec {

    static TypeCodec of(DeclaredType type, TypeCodecs codecs) {
        DeclaredType key = type.argumentOf(Map.class, 0);
        Supplier<Object> factory = Containers.factory(type.raw(), key.raw());
        return new MapCodec(
                type.raw(), factory, codecs.forMember(key), codecs.forMember(type.argumentOf(Map.class, 1)));
    }

    /** Whether the map is written as a JSON object. */
    boolean hasNames(Map<?, ?> map) {
        TypeCodec keys = key.get();
        boolean open = keys instanceof UntypedCodec;
        if (!open && !(keys instanceof ScalarCodec)) {
            return false;
        }
        for (Object name : map.keySet()) {
            // Two arrays may have one text, and "@type" and "@null" mean something else.
            if (name instanceof String text
                    ? text.equals(TYPE) || text.equals(NULL)
                    : open || name == null || name instanceof byte[]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void write(Object value, JsonOutput out) {
        Containers.check(value, type);
        Map<?, ?> map = (Map<?, ?>) value;
        if (hasNames(map)) {
            out.startObject(map);
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                Object held = entry.getKey();
                String name =
                        key.get() instanceof ScalarCodec keys ? keys.scalar().text(held) : (String) held;
                out.json().writeKey(name);
                element.writeNullable(entry.getValue(), out);
            }
        } else {
            out.startArray(map);
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                out.startArray(new Object());
                key.writeNullable(entry.getKey(), out);
                element.writeNullable(entry.getValue(), out);
                out.end();
            }
        }
        out.end();
    }

    @Override
    public Object read(JsonValue json) {
        @SuppressWarnings("unchecked")
        Map<Object, Object> map = (Map<Object, Object>) factory.get();
        map.clear();
        if (json instanceof JsonObject object
                && (key.get() instanceof ScalarCodec || key.get() instanceof UntypedCodec)) {
            object.forEach((name, stored) -> put(
                    map, key.get() instanceof ScalarCodec keys ? keys.scalar().parse(name) : name, stored));
            return map;
        }
        for (JsonValue entry : expect(JsonArray.class, json)) {
            if (!(entry instanceof JsonArray pair) || pair.size() != 2) {
                throw unexpected(json);
            }
            put(map, key.readNullable(pair.get(0)), pair.get(1));
        }
        return map;
    }

    @Override
    public List<TypeCodec> parts() {
        return List.of(key, element);
    }

    private void put(Map<Object, Object> map, @Nullable Object name, JsonValue stored) {
        int size = map.size();
        map.put(name, element.readNullable(stored));
        if (map.size() == size) {
            throw Containers.entriesLost();
        }
    }
}
