package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.unexpected;

import io.cdioutbox.internal.payload.value.NumberScalar;
import io.cdioutbox.internal.payload.value.Scalar;
import jakarta.json.JsonNumber;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.math.BigDecimal;

/** A simple value, stored as a JSON number, boolean or string. NaN, -0.0 and very long numbers are stored as strings. */
record ScalarCodec(Scalar scalar) implements TypeCodec {

    @Override
    public void write(Object value, JsonOutput out) {
        if (scalar instanceof NumberScalar number) {
            writeNumber(number, value, out);
        } else if (value instanceof Boolean flag && scalar.type() == Boolean.class) {
            out.json().write(flag);
        } else {
            if (value instanceof byte[] bytes) {
                out.checkRoomFor(bytes.length * 4L / 3);
            }
            out.string(scalar.text(value));
        }
    }

    private static void writeNumber(NumberScalar number, Object value, JsonOutput out) {
        if (value.getClass() == number.type() && (value instanceof Long || value instanceof Integer)) {
            out.json().write(((Number) value).longValue());
            return;
        }
        String text = number.text(value);
        if (number.needsString(text)) {
            out.string(text);
        } else {
            out.json().write(value instanceof BigDecimal decimal ? decimal : new BigDecimal(text));
        }
    }

    @Override
    public Object read(JsonValue json) {
        if (scalar instanceof NumberScalar number) {
            return json instanceof JsonString string && number.needsString(string.getString())
                    ? number.parse(string.getString())
                    : number.from(expect(JsonNumber.class, json).bigDecimalValue());
        }
        if (scalar.type() != Boolean.class) {
            return scalar.parse(expect(JsonString.class, json).getString());
        }
        return switch (json.getValueType()) {
            case TRUE -> true;
            case FALSE -> false;
            default -> throw unexpected(json);
        };
    }
}
