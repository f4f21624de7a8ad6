package io.cdioutbox.internal.payload.json;

import jakarta.json.JsonValue;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A codec that is looked up at first use, so that a type can contain itself. */
final class LazyCodec implements TypeCodec {
    private final Supplier<TypeCodec> lookup;
    private volatile @Nullable TypeCodec codec;

    LazyCodec(Supplier<TypeCodec> lookup) {
        this.lookup = lookup;
    }

    TypeCodec get() {
        TypeCodec known = codec;
        if (known == null) {
            known = lookup.get();
            codec = known;
        }
        return known;
    }

    @Override
    public void write(Object value, JsonOutput out) {
        get().write(value, out);
    }

    @Override
    public Object read(JsonValue json) {
        return get().read(json);
    }

    @Override
    public void writeNullable(@Nullable Object value, JsonOutput out) {
        get().writeNullable(value, out);
    }

    @Override
    public @Nullable Object readNullable(JsonValue json) {
        return get().readNullable(json);
    }

    @Override
    public List<TypeCodec> parts() {
        return List.of(get());
    }
}
