package io.cdioutbox.internal.payload.json;

import io.cdioutbox.EventType;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.value.Optionals;
import io.cdioutbox.internal.payload.value.Scalar;
import io.cdioutbox.internal.payload.value.Scalars;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbConfig;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The entry point of the mapper. It chooses the codec of each type, and caches it for the deployment. */
public final class TypeCodecs {
    private static final int MAX_GENERIC_DEPTH = 12;

    private final Map<DeclaredType, TypeCodec> ofMembers = new ConcurrentHashMap<>();
    private final Map<DeclaredType, TypeCodec> ofClasses = new ConcurrentHashMap<>();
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
        return new LazyCodec(() -> cached(ofMembers, type, this::analyzeMember));
    }

    /** Like {@link #exact}, but analyzes the type only when the codec is first used. */
    public TypeCodec lazyExact(DeclaredType type) {
        return new LazyCodec(() -> exact(type));
    }

    /**
     * Why values of this type, or of the types within it, cannot be stored.
     *
     * @param namedClasses is given each class that would be stored by its name within such a value
     */
    public Set<String> problems(DeclaredType type, Consumer<Class<?>> namedClasses) {
        var check = new CodecCheck(namedClasses);
        check.visit("it", exact(type));
        return check.problems();
    }

    public void close() {
        customizations.close();
    }

    /** The codec of a value whose class is known. */
    TypeCodec exact(DeclaredType type) {
        return cached(ofClasses, type, key -> {
            TypeCodec custom = customizations.custom(type, this);
            return custom != null ? custom : uncustomized(type);
        });
    }

    TypeCodec uncustomized(DeclaredType type) {
        Class<?> raw = type.raw();
        Scalar scalar = raw.isEnum() ? Scalars.ofEnum(raw) : Scalars.of(raw);
        if (scalar != null) {
            return new ScalarCodec(scalar);
        }
        if (type.depth() > MAX_GENERIC_DEPTH) {
            return new TypeCodec.Refused("has type arguments that nest without end. Use a type that does not grow.");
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
            return new TypeCodec.Refused(
                    "is a " + raw.getName() + ", which does not say what class to read it back as. "
                            + (DeclaredType.isJdk(raw)
                                    ? "Store the values that you need from it"
                                    : "Make it sealed, put @EventType on its implementations")
                            + ", or give it a JsonbAdapter.");
        }
        TypeCodec annotated = customizations.annotated(type);
        return annotated != null ? annotated : ObjectCodecFactory.of(type, this);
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
                        raw, classes, subtype -> exact(type.narrowTo(subtype)), upcasters, text.provider())
                : exact(type);
    }

    /** Not computeIfAbsent, because the analysis may use the cache again. */
    private static TypeCodec cached(
            Map<DeclaredType, TypeCodec> cache, DeclaredType type, Function<DeclaredType, TypeCodec> analysis) {
        TypeCodec known = cache.get(type);
        if (known != null) {
            return known;
        }
        TypeCodec codec = analysis.apply(type);
        TypeCodec raced = cache.putIfAbsent(type, codec);
        return raced != null ? raced : codec;
    }
}
