package io.cdioutbox.internal.payload;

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
final class ObjectShape implements Shape {
    private final Class<?> type;
    private final boolean isRecord;
    private final Constructor<?> constructor;
    private final List<Member> members;
    private final Map<String, Member> byName = new HashMap<>();
    /** For each field, its value where the payload has none. */
    private final @Nullable Object[] absent;

    private final Set<String> leftOut;
    /** A record's sets and maps, whose way to compare its constructor may set. */
    private final List<Member> setsAndMaps;

    private final boolean hasSuspects;
    private final @Nullable Field singleton;

    ObjectShape(Class<?> type, Constructor<?> constructor, List<Member> members) {
        this.type = type;
        this.isRecord = type.isRecord();
        this.constructor = constructor;
        this.members = members;
        members.forEach(member -> byName.put(member.name(), member));
        absent = Member.fieldsOf(type).stream()
                .map(Field::getType)
                .map(field -> field.isPrimitive()
                        ? Array.get(Array.newInstance(field, 1), 0)
                        : OptionalShape.EMPTY.get(field))
                .toArray();
        leftOut = Member.leftOutOf(type).collect(Collectors.toSet());
        setsAndMaps = members.stream()
                .filter(member -> isRecord
                        && (member.field().getType() == Set.class
                                || member.field().getType() == Map.class))
                .toList();
        hasSuspects = UnstoredState.hasSuspects(type);
        singleton = UnstoredState.singleton(type);
    }

    List<Member> members() {
        return members;
    }

    @Override
    public void write(Object value, Output out) {
        out.startObject(value);
        writeMembers(value, out);
        out.end();
    }

    void writeMembers(Object value, Output out) {
        if (value.getClass() != type) {
            throw Shape.wrongClass(value, type);
        }
        @Nullable Object[] values = absent.clone();
        for (Member member : members) {
            values[member.index()] = Member.get(member.field(), value);
        }
        for (Member member : setsAndMaps) {
            leaveLookupsToConstructor(member, values);
        }
        for (Member member : members) {
            member.write(values[member.index()], out);
        }
        if (isRecord) {
            checkConstructor(values);
        } else if (hasSuspects) {
            checkCopyIsEqual(value, values);
        }
    }

    /** Puts a plain set or map in the place of a peculiar one, if the constructor makes it what it was. */
    private void leaveLookupsToConstructor(Member member, @Nullable Object[] values) {
        Object held = values[member.index()];
        if (held != null && Lookups.peculiarity(held) != null) {
            values[member.index()] = Lookups.plainCopy(held);
            if (!Sameness.same(held, Member.get(member.field(), rebuild(values)))) {
                values[member.index()] = held;
            }
        }
    }

    /** A constructor that stamps the time, or converts a unit, would do so again when the event is read. */
    private void checkConstructor(@Nullable Object[] values) {
        Object rebuilt = rebuild(values);
        for (Member member : members) {
            if (!Sameness.same(values[member.index()], Member.get(member.field(), rebuilt))) {
                throw new Misfit("is changed by the record's constructor each time, so it would not come back as it"
                                + " was fired. Move that step to a factory method.")
                        .in(Member.placeOf(member.field()));
            }
        }
    }

    private Object rebuild(@Nullable Object[] components) {
        try {
            return Instances.create(constructor, components);
        } catch (Misfit e) {
            throw e.remedy("It must accept the record's own stored components.");
        }
    }

    private void checkCopyIsEqual(Object value, @Nullable Object[] values) {
        if (singleton == null && !UnstoredState.isSuspect(value)) {
            return;
        }
        Object copy = instance();
        members.forEach(member -> Member.set(member.field(), copy, values[member.index()]));
        if (UnstoredState.areEqual(value, copy)) {
            return;
        }
        if (singleton != null || UnstoredState.isConstant(value)) {
            throw new Misfit("is a " + type.getName() + ", whose constants are known by identity, so it would arrive as"
                    + " another object. Make the class an enum, or give it equals or a JsonbAdapter.");
        }
        // Some objects are equal to no copy at all, such as an entity that has no id yet.
        for (Field field : UnstoredState.transientFields(type)) {
            if (field.trySetAccessible()) {
                Member.set(field, copy, Member.get(field, value));
            }
        }
        if (UnstoredState.areEqual(value, copy)) {
            throw new Misfit("is a " + type.getName() + ", whose equals counts a transient field, so it would arrive"
                    + " changed. Drop the keyword, or give the class a JsonbAdapter; or mark the field"
                    + " @JsonbTransient if it may be lost.");
        }
    }

    private Object instance() {
        Object only = singleton == null ? null : Member.get(singleton, null);
        return only != null && only.getClass() == type ? only : Instances.create(constructor);
    }

    @Override
    public Object read(JsonValue json) {
        JsonObject stored = Shape.expect(JsonObject.class, json);
        @Nullable Object[] values = absent.clone();
        stored.forEach((name, value) -> {
            Member member = byName.get(name);
            if (member != null) {
                values[member.index()] = member.read(value);
            } else if (!leftOut.contains(name)) {
                throw new Misfit("is stored with the member " + Misfit.quote(name) + ", which " + type.getName()
                        + " lacks. Deploy the version that has it, or add an Upcaster that renames or removes it.");
            }
        });
        if (isRecord) {
            return Instances.create(constructor, values);
        }
        Object instance = instance();
        for (Member member : members) {
            if (stored.containsKey(member.name()) || Member.get(member.field(), instance) == null) {
                Member.set(member.field(), instance, values[member.index()]);
            }
        }
        return instance;
    }
}
