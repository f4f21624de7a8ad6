package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.unexpected;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.Scalar;
import io.cdioutbox.internal.payload.value.Scalars;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A member declared as {@code Object}, {@code Number} or the like. It accepts the JDK's simple values, and lists, sets
 * and maps of them. A value whose class follows from its JSON is stored plainly. Any other is stored with a type name
 * from a fixed table, so a row can never make this codec load a class.
 */
final class UntypedCodec implements TypeCodec {
    private final Class<?> declared;
    private final Map<String, TypeCodec> byName = new HashMap<>();
    private final MapCodec maps;

    UntypedCodec(Class<?> declared, LazyCodec anything) {
        this.declared = declared;
        maps = new MapCodec(Map.class, LinkedHashMap::new, anything, anything);
        Scalars.all().forEach(scalar -> byName.put(nameOf(scalar.type()), new ScalarCodec(scalar)));
        byName.put("List", new CollectionCodec(List.class, ArrayList::new, anything));
        byName.put("Set", new CollectionCodec(Set.class, LinkedHashSet::new, anything));
        byName.put("Map", maps);
    }

    static boolean supports(Class<?> declared) {
        return Scalars.all().stream().map(Scalar::type).anyMatch(declared::isAssignableFrom);
    }

    static JsonValue valueOf(JsonObject named) {
        JsonValue value = named.get(VALUE);
        if (value == null || named.size() != 2) {
            throw unexpected(named);
        }
        return value;
    }

    private static String nameOf(Class<?> type) {
        return type.getPackageName().equals("java.sql") ? type.getName() : type.getSimpleName();
    }

    @Override
    public void write(Object value, JsonOutput out) {
        String name = nameFor(value);
        if (isPlain(value)) {
            codec(name).write(value, out);
        } else {
            out.named(name, codec(name), value);
        }
    }

    @Override
    public Object read(JsonValue json) {
        Object value = json instanceof JsonObject named && named.containsKey(TYPE)
                ? codec(named.getString(TYPE, "")).read(valueOf(named))
                : codec(plainName(json)).read(json);
        if (!declared.isInstance(value)) {
            throw unexpected(json);
        }
        return value;
    }

    private String nameFor(Object value) {
        if (!declared.isInstance(value)) {
            throw wrongClass(value, declared);
        }
        if (value instanceof List || value instanceof Set || value instanceof Map) {
            return value instanceof List ? "List" : value instanceof Set ? "Set" : "Map";
        }
        Scalar scalar = Scalars.ofValue(value);
        if (scalar == null) {
            throw new MappingException("is declared as " + declared.getSimpleName() + " and holds a "
                    + value.getClass().getName() + ". Only strings, numbers, times, and lists, sets and maps of them"
                    + " can come back from there. Declare the exact type, or a sealed one.");
        }
        return nameOf(scalar.type());
    }

    private boolean isPlain(Object value) {
        if (value instanceof Double number) {
            return Double.isFinite(number)
                    && !number.equals(-0.0)
                    && BigDecimal.valueOf(number).scale() != 0;
        }
        return value instanceof String
                || value instanceof Boolean
                || value instanceof Integer
                || value instanceof List
                || (value instanceof Map<?, ?> map && maps.hasNames(map));
    }

    private static String plainName(JsonValue json) {
        return switch (json.getValueType()) {
            case OBJECT -> "Map";
            case ARRAY -> "List";
            case TRUE, FALSE -> "Boolean";
            case STRING, NULL -> "String";
            case NUMBER -> {
                BigDecimal number = ((JsonNumber) json).bigDecimalValue();
                yield number.scale() != 0 ? "Double" : number.unscaledValue().bitLength() < 32 ? "Integer" : "Long";
            }
        };
    }

    private TypeCodec codec(String name) {
        TypeCodec codec = byName.get(name);
        if (codec == null) {
            throw new MappingException(
                    "is stored as a " + MappingException.quote(name) + ", which is not a simple value.");
        }
        return codec;
    }
}
