package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.expect;
import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.Constructors;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.DeepEquality;
import io.cdioutbox.internal.payload.value.KeyMatching;
import io.cdioutbox.internal.payload.value.Optionals;
import io.cdioutbox.internal.payload.value.UnstoredState;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A record or a class, stored field by field. A record comes back through its canonical constructor. */
final class ObjectCodec implements TypeCodec {
    private final Class<?> type;
    private final boolean isRecord;
    private final Constructor<?> constructor;
    private final List<Property> members;
    private final Map<String, Property> byName = new HashMap<>();
    /** For each field, the value to use if the payload has none. */
    private final @Nullable Object[] absent;

    private final Set<String> leftOut;
    /** A record's sets and maps. Its constructor may give them a comparator. */
    private final List<Property> setsAndMaps;

    private final boolean mayNeedEquals;
    private final @Nullable Field singleton;

    ObjectCodec(Class<?> type, Constructor<?> constructor, List<Property> members) {
        this.type = type;
        this.isRecord = type.isRecord();
        this.constructor = constructor;
        this.members = members;
        members.forEach(member -> byName.put(member.name(), member));
        absent = Fields.fieldsOf(type).stream()
                .map(Field::getType)
                .map(field ->
                        field.isPrimitive() ? Array.get(Array.newInstance(field, 1), 0) : Optionals.EMPTY.get(field))
                .toArray();
        leftOut = Fields.leftOutOf(type).collect(Collectors.toSet());
        setsAndMaps = members.stream()
                .filter(member -> isRecord
                        && (member.field().getType() == Set.class
                                || member.field().getType() == Map.class))
                .toList();
        mayNeedEquals = UnstoredState.mayNeedEquals(type);
        singleton = UnstoredState.singleton(type);
    }

    List<Property> members() {
        return members;
    }

    @Override
    public void write(Object value, JsonOutput out) {
        out.startObject(value);
        writeMembers(value, out);
        out.end();
    }

    void writeMembers(Object value, JsonOutput out) {
        if (value.getClass() != type) {
            throw wrongClass(value, type);
        }
        @Nullable Object[] values = absent.clone();
        for (Property member : members) {
            values[member.index()] = Fields.get(member.field(), value);
        }
        for (Property member : setsAndMaps) {
            leaveLookupsToConstructor(member, values);
        }
        for (Property member : members) {
            member.write(values[member.index()], out);
        }
        if (isRecord) {
            checkConstructor(values);
        } else if (mayNeedEquals) {
            checkCopyIsEqual(value, values);
        }
    }

    /** Stores a plain copy of a set or map with special key matching, if the constructor restores that matching. */
    private void leaveLookupsToConstructor(Property member, @Nullable Object[] values) {
        Object held = values[member.index()];
        if (held != null && KeyMatching.describe(held) != null) {
            values[member.index()] = KeyMatching.plainCopy(held);
            if (!DeepEquality.same(held, Fields.get(member.field(), rebuild(values)))) {
                values[member.index()] = held;
            }
        }
    }

    /** A constructor that stamps the time, or converts a unit, would do so again when the event is read. */
    private void checkConstructor(@Nullable Object[] values) {
        Object rebuilt = rebuild(values);
        for (Property member : members) {
            if (!DeepEquality.same(values[member.index()], Fields.get(member.field(), rebuilt))) {
                throw new MappingException(
                                "is changed by the record's constructor each time, so it would not come back as it"
                                        + " was fired. Move that step to a factory method.")
                        .in(Fields.placeOf(member.field()));
            }
        }
    }

    private Object rebuild(@Nullable Object[] components) {
        try {
            return Constructors.create(constructor, components);
        } catch (MappingException e) {
            throw e.remedy("It must accept the record's own stored components.");
        }
    }

    private void checkCopyIsEqual(Object value, @Nullable Object[] values) {
        if (singleton == null && !UnstoredState.needsEquals(value)) {
            return;
        }
        Object copy = instance();
        members.forEach(member -> Fields.set(member.field(), copy, values[member.index()]));
        if (UnstoredState.areEqual(value, copy)) {
            return;
        }
        if (singleton != null || UnstoredState.isConstant(value)) {
            throw new MappingException(
                    "is a " + type.getName() + ", whose constants are known by identity, so it would arrive as"
                            + " another object. Make the class an enum, or give it equals or a JsonbAdapter.");
        }
        // Some objects are equal to no copy at all, such as an entity that has no id yet.
        for (Field field : UnstoredState.transientFields(type)) {
            if (field.trySetAccessible()) {
                Fields.set(field, copy, Fields.get(field, value));
            }
        }
        if (UnstoredState.areEqual(value, copy)) {
            throw new MappingException(
                    "is a " + type.getName() + ", whose equals counts a transient field, so it would arrive"
                            + " changed. Drop the keyword, or give the class a JsonbAdapter; or mark the field"
                            + " @JsonbTransient if it may be lost.");
        }
    }

    private Object instance() {
        Object only = singleton == null ? null : Fields.get(singleton, null);
        return only != null && only.getClass() == type ? only : Constructors.create(constructor);
    }

    @Override
    public Object read(JsonValue json) {
        JsonObject stored = expect(JsonObject.class, json);
        @Nullable Object[] values = absent.clone();
        stored.forEach((name, value) -> {
            Property member = byName.get(name);
            if (member != null) {
                values[member.index()] = member.read(value);
            } else if (!leftOut.contains(name)) {
                throw new MappingException(
                        "is stored with the member " + MappingException.quote(name) + ", which " + type.getName()
                                + " lacks. Deploy the version that has it, or add an Upcaster that renames or removes it.");
            }
        });
        if (isRecord) {
            return Constructors.create(constructor, values);
        }
        Object instance = instance();
        for (Property member : members) {
            if (stored.containsKey(member.name()) || Fields.get(member.field(), instance) == null) {
                Fields.set(member.field(), instance, values[member.index()]);
            }
        }
        return instance;
    }

    /**
     * A stored field.
     *
     * @param name its name in JSON
     * @param index its position among {@link Fields#fieldsOf}
     */
    record Property(String name, int index, Field field, TypeCodec codec) {
        void write(@Nullable Object value, JsonOutput out) {
            out.json().writeKey(name);
            try {
                codec.writeNullable(value, out);
            } catch (MappingException e) {
                throw e.in(Fields.placeOf(field));
            }
        }

        @Nullable
        Object read(JsonValue json) {
            try {
                return field.getType().isPrimitive() ? codec.read(json) : codec.readNullable(json);
            } catch (MappingException e) {
                throw e.in(Fields.placeOf(field));
            }
        }
    }
}
