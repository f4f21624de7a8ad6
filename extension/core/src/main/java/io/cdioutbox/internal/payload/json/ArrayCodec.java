package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import jakarta.json.JsonArray;
import jakarta.json.JsonValue;
import java.lang.reflect.Array;
import java.util.List;

/** A Java array. */
record ArrayCodec(Class<?> type, TypeCodec element) implements TypeCodec {

    @Override
    public void write(Object value, JsonOutput out) {
        if (!type.isInstance(value)) {
            throw wrongClass(value, type);
        }
        int length = Array.getLength(value);
        out.checkRoomFor(2L * length);
        out.startArray(value);
        for (int i = 0; i < length; i++) {
            element.writeNullable(Array.get(value, i), out);
        }
        out.end();
    }

    @Override
    public Object read(JsonValue json) {
        JsonArray stored = expect(JsonArray.class, json);
        Class<?> component = type.getComponentType();
        Object array = Array.newInstance(component, stored.size());
        for (int i = 0; i < stored.size(); i++) {
            JsonValue item = stored.get(i);
            Array.set(array, i, component.isPrimitive() ? element.read(item) : element.readNullable(item));
        }
        return array;
    }

    @Override
    public List<TypeCodec> parts() {
        return List.of(element);
    }
}
