package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.Constructors;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.value.DeepEquality;
import io.cdioutbox.internal.payload.value.Optionals;
import io.cdioutbox.internal.payload.value.Scalars;
import jakarta.json.JsonValue;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/** A value that a {@code JsonbAdapter} converts. Each value is converted back once, to check that nothing is lost. */
record AdapterCodec(Class<?> type, JsonbAdapter<Object, Object> adapter, TypeCodec adapted) implements TypeCodec {

    static TypeCodec of(DeclaredType type, JsonbTypeAdapter annotation, TypeCodecs codecs) {
        Constructor<?> constructor = Constructors.find(annotation.value());
        if (constructor == null) {
            throw new MappingException("has the adapter " + annotation.value().getName()
                    + ", which cannot be created. Give it a constructor without parameters.");
        }
        return of(type, (JsonbAdapter<?, ?>) Constructors.create(constructor), codecs);
    }

    @SuppressWarnings("unchecked")
    static TypeCodec of(DeclaredType type, JsonbAdapter<?, ?> adapter, TypeCodecs codecs) {
        DeclaredType adapted = DeclaredType.of(adapter.getClass()).argumentOf(JsonbAdapter.class, 1);
        // An adapter from a type to itself is applied once.
        TypeCodec codec = adapted.raw() == Scalars.boxed(type.raw())
                ? new LazyCodec(() -> codecs.uncustomized(adapted))
                : codecs.forMember(adapted);
        return new AdapterCodec(Scalars.boxed(type.raw()), (JsonbAdapter<Object, Object>) adapter, codec);
    }

    @Override
    public void write(Object value, JsonOutput out) {
        Object stored = call(() -> adapter.adaptToJson(value));
        if (stored == null || Objects.equals(stored, Optionals.EMPTY.get(stored.getClass()))) {
            throw lossy();
        }
        adapted.write(stored, out);
        if (DeepEquality.differenceUnlessEqual(value, restore(stored)) != null) {
            throw lossy();
        }
    }

    @Override
    public Object read(JsonValue json) {
        return restore(adapted.read(json));
    }

    @Override
    public List<TypeCodec> parts() {
        return List.of(adapted);
    }

    private Object restore(Object stored) {
        Object value = call(() -> adapter.adaptFromJson(stored));
        if (!type.isInstance(value)) {
            throw lossy();
        }
        return value;
    }

    private Object call(Callable<Object> conversion) {
        try {
            return conversion.call();
        } catch (Exception e) {
            throw MappingException.thrownBy(adapter.getClass().getName(), e);
        }
    }

    private MappingException lossy() {
        return new MappingException("does not come back unchanged from "
                + adapter.getClass().getName() + ". Make adaptFromJson undo all that adaptToJson does.");
    }
}
