package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.MappingException;

import jakarta.json.JsonValue;

/** A member that is JSON already. */
record JsonValueCodec(Class<? extends JsonValue> type) implements TypeCodec {

    @Override
    public void write(Object value, JsonOutput out) {
        if (!type.isInstance(value)) {
            throw TypeCodec.wrongClass(value, type);
        }
        if (JsonValue.NULL.equals(value)) {
            throw new MappingException("holds JsonValue.NULL, which would come back as null. Use null.");
        }
        out.tree(type.cast(value));
    }

    @Override
    public Object read(JsonValue json) {
        return TypeCodec.expect(type, json);
    }
}
