package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.MappingException;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * A member that may hold one of a closed set of classes. The value is stored with the name and version of its class. A
 * stored name is looked up only in that set.
 */
final class PolymorphicCodec implements TypeCodec {
    private record Subtype(Class<?> type, String name, int version, LazyCodec codec) {}

    private final Class<?> declared;
    private final Map<Class<?>, Subtype> byClass = new LinkedHashMap<>();
    private final Map<String, Subtype> byName = new HashMap<>();
    private final TypeCodecs.Upcasting upcasters;
    private final JsonProvider json;

    PolymorphicCodec(
            Class<?> declared,
            Collection<Class<?>> classes,
            Function<Class<?>, TypeCodec> codecs,
            TypeCodecs.Upcasting upcasters,
            JsonProvider json) {
        this.declared = declared;
        this.upcasters = upcasters;
        this.json = json;
        for (Class<?> type : classes) {
            String simple = type.getSimpleName();
            boolean unambiguous = classes.stream()
                    .noneMatch(other -> other != type
                            && (other.getSimpleName().equals(simple)
                                    || EventTypes.names(other).contains(simple)));
            List<String> names = EventTypes.names(type);
            String name = unambiguous && names.get(0).equals(type.getName()) ? simple : names.get(0);
            Subtype subtype =
                    new Subtype(type, name, EventTypes.version(type), new LazyCodec(() -> codecs.apply(type)));
            byClass.put(type, subtype);
            names.forEach(known -> byName.put(known, subtype));
            if (unambiguous) {
                byName.put(simple, subtype);
            }
        }
    }

    Set<Class<?>> classes() {
        return byClass.keySet();
    }

    @Override
    public void write(Object value, JsonOutput out) {
        Subtype subtype = byClass.get(DeclaredType.classOf(value));
        if (subtype == null) {
            throw wrongClass(value, declared);
        }
        TypeCodec codec = subtype.codec.get();
        if (subtype.type == declared && subtype.version == 1 && !(codec instanceof ObjectCodec)) {
            codec.write(value, out);
            return;
        }
        out.startObject(value);
        out.json().write(TYPE, subtype.name);
        if (subtype.version != 1) {
            out.json().write(VERSION, subtype.version);
        }
        if (codec instanceof ObjectCodec object) {
            object.writeMembers(value, out);
        } else {
            out.json().writeKey(VALUE);
            codec.write(value, out);
        }
        out.end();
    }

    @Override
    public Object read(JsonValue stored) {
        if (!(stored instanceof JsonObject named) || !named.containsKey(TYPE)) {
            Subtype own = byClass.get(declared);
            if (own == null) {
                throw new MappingException("is stored without the " + TYPE + " that says which " + declared.getName()
                        + " it is. Add an Upcaster that sets it.");
            }
            return own.codec.read(upcasters.upcast(declared, 1, stored));
        }
        String name = named.getString(TYPE, "");
        Subtype subtype = byName.get(name);
        if (subtype == null) {
            throw new MappingException(
                    "is stored as a " + MappingException.quote(name) + ", which is no known " + declared.getName()
                            + ". Deploy the version that has it, or add the name to the aliases of its @EventType.");
        }
        JsonValue storedVersion = named.get(VERSION);
        int version = storedVersion == null
                ? 1
                : expect(JsonNumber.class, storedVersion).bigDecimalValue().intValueExact();
        JsonObject members =
                json.createObjectBuilder(named).remove(TYPE).remove(VERSION).build();
        JsonValue body = members.size() == 1 ? members.getOrDefault(VALUE, members) : members;
        return subtype.codec.read(upcasters.upcast(subtype.type, version, body));
    }

    @Override
    public List<TypeCodec> parts() {
        return byClass.values().stream().<TypeCodec>map(Subtype::codec).toList();
    }
}
