package io.cdioutbox.internal.payload.json;

import static io.cdioutbox.internal.payload.type.MappingException.unstorable;

import io.cdioutbox.EventType;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.Fields;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.Optionals;
import io.cdioutbox.internal.payload.value.Scalar;
import io.cdioutbox.internal.payload.value.Scalars;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbConfig;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The entry point of the mapper. It chooses the codec of each type, and caches it for the deployment. */
public final class TypeCodecs {
    private static final int MAX_GENERIC_DEPTH = 12;

    private final Map<DeclaredType, LazyCodec> ofMembers = new ConcurrentHashMap<>();
    private final Map<DeclaredType, LazyCodec> ofClasses = new ConcurrentHashMap<>();
    private final JsonbCustomizations customizations;
    private final EventTypes eventTypes;
    private final Upcasting upcasters;
    private final JsonText text;

    /** Converts stored JSON to the current version of its class. */
    public interface Upcasting {
        JsonValue upcast(Class<?> type, int storedVersion, JsonValue stored);
    }

    public TypeCodecs(@Nullable JsonbConfig userConfig, EventTypes eventTypes, Upcasting upcasters, JsonText text) {
        this.customizations = new JsonbCustomizations(userConfig, text);
        this.eventTypes = eventTypes;
        this.upcasters = upcasters;
        this.text = text;
    }

    /** The codec of a member, which may hold a subtype of what it declares. */
    LazyCodec forMember(DeclaredType type) {
        return ofMembers.computeIfAbsent(type, key -> new LazyCodec(() -> analyzeMember(type)));
    }

    /** The codec of a value whose class is known. */
    public LazyCodec exact(DeclaredType type) {
        return ofClasses.computeIfAbsent(type, key -> new LazyCodec(() -> analyzeClass(type)));
    }

    /**
     * Why values of this type, or of the types within it, cannot be stored.
     *
     * @param namedClasses is given each class that would be stored by its name within such a value
     */
    public Set<String> problems(DeclaredType type, Consumer<Class<?>> namedClasses) {
        Set<Visit> visits = new LinkedHashSet<>();
        new Visit("it", exact(type)).collect(visits);
        Set<String> problems = new LinkedHashSet<>();
        for (Visit visit : visits) {
            if (visit.codec instanceof TypeCodec.Refused refused) {
                refused.problems().forEach(problem -> problems.add(visit.place + " " + problem));
            } else if (visit.codec instanceof PolymorphicCodec polymorphic) {
                polymorphic.classes().forEach(namedClasses);
            }
        }
        return problems;
    }

    public void close() {
        customizations.close();
    }

    private TypeCodec analyzeClass(DeclaredType type) {
        TypeCodec custom = customizations.custom(type, this);
        return custom != null ? custom : uncustomized(type);
    }

    TypeCodec uncustomized(DeclaredType type) {
        Class<?> raw = type.raw();
        Scalar scalar = raw.isEnum() ? Scalars.ofEnum(raw) : Scalars.of(raw);
        if (scalar != null) {
            return new ScalarCodec(scalar);
        }
        if (type.depth() > MAX_GENERIC_DEPTH) {
            throw new MappingException("has type arguments that nest without end. Use a type that does not grow.");
        }
        if (raw.isArray()) {
            return new ArrayCodec(raw, forMember(type.arguments().get(0)));
        }
        if (JsonValue.class.isAssignableFrom(raw)) {
            return new JsonValueCodec(raw.asSubclass(JsonValue.class));
        }
        if (Optionals.EMPTY.containsKey(raw)) {
            return OptionalCodec.of(type, this);
        }
        if (raw == Iterable.class || (Collection.class.isAssignableFrom(raw) && !raw.isRecord())) {
            return CollectionCodec.of(type, this);
        }
        if (Map.class.isAssignableFrom(raw) && !raw.isRecord()) {
            return MapCodec.of(type, this);
        }
        if (UntypedCodec.supports(raw)) {
            return new UntypedCodec(raw, forMember(DeclaredType.OBJECT));
        }
        if (Modifier.isAbstract(raw.getModifiers())) {
            String remedy = DeclaredType.isJdk(raw)
                    ? "Store the values that you need from it"
                    : "Make it sealed, put @EventType on its implementations";
            throw unstorable(
                    raw,
                    "which does not say what class to read it back as. " + remedy + ", or give it a JsonbAdapter.");
        }
        return JsonbCustomizations.needsJsonb(raw)
                ? customizations.leftToJsonb(type)
                : ObjectCodecFactory.of(type, this);
    }

    private TypeCodec analyzeMember(DeclaredType type) {
        Class<?> raw = type.raw();
        TypeCodec custom = customizations.custom(type, this);
        if (custom != null) {
            return EventTypes.version(raw) == 1
                    ? custom
                    : new PolymorphicCodec(raw, List.of(raw), subtype -> custom, upcasters, text.provider());
        }
        // JPA providers fill a Date member with these.
        Collection<Class<?>> classes = raw == Date.class
                ? List.of(Date.class, java.sql.Date.class, java.sql.Time.class, java.sql.Timestamp.class)
                : DeclaredType.isJdk(raw) || raw.isArray() ? List.of() : eventTypes.concreteSubtypes(raw);
        // A class that can also be read as one of a hierarchy always carries its name.
        boolean named = classes.stream().anyMatch(subtype -> subtype != raw)
                || (!classes.isEmpty()
                        && (raw.isAnnotationPresent(EventType.class)
                                || DeclaredType.hierarchy(raw).stream().anyMatch(Class::isSealed)));
        return named
                ? new PolymorphicCodec(
                        raw, classes, subtype -> exact(type.narrowTo(subtype)).get(), upcasters, text.provider())
                : exact(type).get();
    }

    /** A codec, and the member that it was reached through. */
    private record Visit(String place, TypeCodec codec) {
        /** Adds this codec and those within it, at every depth. */
        void collect(Set<Visit> visits) {
            if (visits.add(this)) {
                if (codec instanceof ObjectCodec object) {
                    object.members().forEach(member -> new Visit(Fields.placeOf(member.field()), member.codec())
                            .collect(visits));
                }
                codec.parts().forEach(part -> new Visit(place, part).collect(visits));
            }
        }
    }
}
