package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.MappingException;
import jakarta.json.JsonValue;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A codec whose type is analyzed at first use, so that a type can contain itself. If the analysis throws a
 * {@link MappingException}, the codec refuses every value for that reason.
 */
public final class LazyCodec implements TypeCodec {
    private final Supplier<TypeCodec> analysis;
    private volatile @Nullable TypeCodec codec;

    LazyCodec(Supplier<TypeCodec> analysis) {
        this.analysis = analysis;
    }

    TypeCodec get() {
        TypeCodec known = codec;
        if (known == null) {
            try {
                known = analysis.get();
            } catch (MappingException e) {
                known = new Refused(List.of(String.valueOf(e.getMessage())), null);
            }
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
