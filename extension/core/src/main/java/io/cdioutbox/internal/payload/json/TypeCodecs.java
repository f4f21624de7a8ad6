package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.Upcasters;

import io.cdioutbox.internal.payload.value.Scalars;

import io.cdioutbox.internal.payload.type.EventTypes;

import io.cdioutbox.internal.payload.type.DeclaredType;

import io.cdioutbox.EventType;
import jakarta.json.JsonValue;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Chooses the shape of each type, once for each deployment. */
public final class TypeCodecs {
    private static final int DEEPEST_GENERICS = 12;

    private final Map<DeclaredType, TypeCodec> ofMembers = new ConcurrentHashMap<>();
    private final Map<DeclaredType, TypeCodec> ofClasses = new ConcurrentHashMap<>();
    private final JsonbCustomizations customisations;
    private final EventTypes eventTypes;
    private final Upcasters upcasters;
    private final JsonText text;

    public TypeCodecs(JsonbCustomizations customisations, EventTypes eventTypes, Upcasters upcasters, JsonText text) {
        this.customisations = customisations;
        this.eventTypes = eventTypes;
        this.upcasters = upcasters;
        this.text = text;
    }

    /** The shape of a member, which may hold a subtype of what it declares. */
    LazyCodec deferred(DeclaredType type) {
        return new LazyCodec(() -> cached(ofMembers, type, this::analyseMember));
    }

    /** The shape of a value whose class is known. */
    public TypeCodec exact(DeclaredType type) {
        return cached(ofClasses, type, key -> {
            TypeCodec custom = customisations.takenOver(type, this);
            return custom != null ? custom : uncustomised(type);
        });
    }

    TypeCodec uncustomised(DeclaredType type) {
        Class<?> raw = type.raw();
        TypeCodec scalar = raw.isEnum() ? Scalars.ofEnum(raw) : Scalars.of(raw);
        if (scalar != null) {
            return scalar;
        }
        if (type.depth() > DEEPEST_GENERICS) {
            return new TypeCodec.Refused("has type arguments that nest without end. Use a type that does not grow.");
        }
        if (raw.isArray()) {
            return new ArrayCodec(raw, deferred(type.arguments().get(0)));
        }
        if (JsonValue.class.isAssignableFrom(raw)) {
            return new JsonValueCodec(raw.asSubclass(JsonValue.class));
        }
        if (OptionalCodec.EMPTY.containsKey(raw)) {
            return OptionalCodec.of(type, this);
        }
        if (raw == Iterable.class || (Collection.class.isAssignableFrom(raw) && !raw.isRecord())) {
            return CollectionCodec.of(type, this);
        }
        if (Map.class.isAssignableFrom(raw) && !raw.isRecord()) {
            return MapCodec.of(type, this);
        }
        if (UntypedCodec.suits(raw)) {
            return new UntypedCodec(raw, deferred(DeclaredType.OBJECT));
        }
        if (Modifier.isAbstract(raw.getModifiers())) {
            return new TypeCodec.Refused("is a " + raw.getName() + ", which does not say what class to read it back as. "
                    + (DeclaredType.isJdk(raw)
                            ? "Store the values that you need from it"
                            : "Make it sealed, put @EventType on its implementations")
                    + ", or give it a JsonbAdapter.");
        }
        TypeCodec annotated = customisations.annotated(type);
        return annotated != null ? annotated : ObjectCodecFactory.of(type, this);
    }

    private TypeCodec analyseMember(DeclaredType type) {
        Class<?> raw = type.raw();
        TypeCodec custom = customisations.takenOver(type, this);
        if (custom != null) {
            return EventTypes.version(raw) == 1
                    ? custom
                    : new PolymorphicCodec(raw, List.of(raw), choice -> custom, upcasters, text.provider());
        }
        // JPA providers fill a Date member with these.
        Collection<Class<?>> classes = raw == Date.class
                ? List.of(Date.class, java.sql.Date.class, java.sql.Time.class, java.sql.Timestamp.class)
                : DeclaredType.isJdk(raw) || raw.isArray() ? List.of() : eventTypes.concreteSubtypes(raw);
        // A class that can also be read as one of a hierarchy always carries its name.
        boolean named = classes.stream().anyMatch(choice -> choice != raw)
                || (!classes.isEmpty()
                        && (raw.isAnnotationPresent(EventType.class)
                                || DeclaredType.lineage(raw).stream().anyMatch(Class::isSealed)));
        return named
                ? new PolymorphicCodec(raw, classes, choice -> exact(type.narrowTo(choice)), upcasters, text.provider())
                : exact(type);
    }

    /** Analysis may come back to the cache, which computeIfAbsent forbids. */
    private static TypeCodec cached(
            Map<DeclaredType, TypeCodec> cache, DeclaredType type, Function<DeclaredType, TypeCodec> analysis) {
        TypeCodec known = cache.get(type);
        if (known != null) {
            return known;
        }
        TypeCodec shape = analysis.apply(type);
        TypeCodec raced = cache.putIfAbsent(type, shape);
        return raced != null ? raced : shape;
    }
}
