package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.MappingException;
import jakarta.json.JsonValue;

/** A member that is JSON already. */
record JsonValueCodec(Class<? extends JsonValue> type) implements TypeCodec {

    @Override
    public void write(Object value, JsonOutput out) {
        if (!type.isInstance(value)) {
            throw wrongClass(value, type);
        }
        if (JsonValue.NULL.equals(value)) {
            throw new MappingException("holds JsonValue.NULL, which would come back as null. Use null.");
        }
        out.tree(type.cast(value));
    }

    @Override
    public Object read(JsonValue json) {
        return expect(type, json);
    }
}
