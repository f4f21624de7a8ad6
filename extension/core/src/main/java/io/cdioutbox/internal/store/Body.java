package io.cdioutbox.internal.store;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The parts of a row that may be large. Both are any Java text, and come back from the store exactly. */
public record Body(@Nullable String key, String payload) implements Serializable {

    /** The largest body that a page carries. A larger one is fetched when its turn comes, which bounds memory. */
    public static final int INLINE_SIZE = 4096;

    /** The size in characters. */
    public int size() {
        return payload.length() + (key == null ? 0 : key.length());
    }
}
