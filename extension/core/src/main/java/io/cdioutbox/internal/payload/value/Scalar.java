package io.cdioutbox.internal.payload.value;

import io.cdioutbox.internal.payload.json.TypeCodec;

import io.cdioutbox.internal.payload.json.JsonOutput;

import io.cdioutbox.internal.payload.type.MappingException;

import jakarta.json.JsonValue;

/** A shape whose values have a text that is the same on every JVM: what a map's key or an ordering key needs. */
public interface Scalar extends TypeCodec {

    String text(Object value);

    Object parse(String text);

    /** True and false. */
    final class Flag implements Scalar {
        @Override
        public void write(Object value, JsonOutput out) {
            out.json().write(checked(value));
        }

        @Override
        public Object read(JsonValue json) {
            return switch (json.getValueType()) {
                case TRUE -> true;
                case FALSE -> false;
                default -> throw TypeCodec.unexpected(json);
            };
        }

        @Override
        public String text(Object value) {
            return Boolean.toString(checked(value));
        }

        @Override
        public Object parse(String text) {
            if (!text.equals("true") && !text.equals("false")) {
                throw new MappingException("is stored as text that is neither true nor false.");
            }
            return Boolean.valueOf(text);
        }

        private static boolean checked(Object value) {
            if (value instanceof Boolean flag) {
                return flag;
            }
            throw TypeCodec.wrongClass(value, Boolean.class);
        }
    }
}
