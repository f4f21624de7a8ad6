package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.Upcasters;

import io.cdioutbox.internal.payload.type.MappingException;

import io.cdioutbox.internal.payload.type.EventTypes;

import io.cdioutbox.internal.payload.type.DeclaredType;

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
 * A member that may hold one of a closed set of classes. The value carries its class's name and version, and a stored
 * name is only ever looked up in that set.
 */
public final class PolymorphicCodec implements TypeCodec {
    private record Choice(Class<?> type, String name, int version, LazyCodec shape) {}

    private final Class<?> declared;
    private final Map<Class<?>, Choice> byClass = new LinkedHashMap<>();
    private final Map<String, Choice> byName = new HashMap<>();
    private final Upcasters upcasters;
    private final JsonProvider json;

    PolymorphicCodec(
            Class<?> declared,
            Collection<Class<?>> classes,
            Function<Class<?>, TypeCodec> shapes,
            Upcasters upcasters,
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
            Choice choice = new Choice(type, name, EventTypes.version(type), new LazyCodec(() -> shapes.apply(type)));
            byClass.put(type, choice);
            names.forEach(known -> byName.put(known, choice));
            if (unambiguous) {
                byName.put(simple, choice);
            }
        }
    }

    public Set<Class<?>> classes() {
        return byClass.keySet();
    }

    @Override
    public void write(Object value, JsonOutput out) {
        Choice choice = byClass.get(DeclaredType.classOf(value));
        if (choice == null) {
            throw TypeCodec.wrongClass(value, declared);
        }
        TypeCodec shape = choice.shape.get();
        if (choice.type == declared && choice.version == 1 && !(shape instanceof ObjectCodec)) {
            shape.write(value, out);
            return;
        }
        out.startObject(value);
        out.json().write(TYPE, choice.name);
        if (choice.version != 1) {
            out.json().write(VERSION, choice.version);
        }
        if (shape instanceof ObjectCodec object) {
            object.writeMembers(value, out);
        } else {
            out.json().writeKey(VALUE);
            shape.write(value, out);
        }
        out.end();
    }

    @Override
    public Object read(JsonValue stored) {
        if (!(stored instanceof JsonObject named) || !named.containsKey(TYPE)) {
            Choice own = byClass.get(declared);
            if (own == null) {
                throw new MappingException("is stored without the " + TYPE + " that says which " + declared.getName()
                        + " it is. Add an Upcaster that sets it.");
            }
            return own.shape.read(upcasters.lift(declared, 1, stored));
        }
        String name = UntypedCodec.nameOf(named);
        Choice choice = byName.get(name);
        if (choice == null) {
            throw new MappingException("is stored as a " + MappingException.quote(name) + ", which is no known " + declared.getName()
                    + ". Deploy the version that has it, or add the name to the aliases of its @EventType.");
        }
        int version = named.containsKey(VERSION)
                ? TypeCodec.expect(JsonNumber.class, named.getOrDefault(VERSION, JsonValue.NULL))
                        .bigDecimalValue()
                        .intValueExact()
                : 1;
        JsonObject members =
                json.createObjectBuilder(named).remove(TYPE).remove(VERSION).build();
        JsonValue body = members.size() == 1 ? members.getOrDefault(VALUE, members) : members;
        return choice.shape.read(upcasters.lift(choice.type, version, body));
    }

    @Override
    public List<TypeCodec> parts() {
        return byClass.values().stream().<TypeCodec>map(Choice::shape).toList();
    }
}
