package io.cdioutbox.internal.jdbc.sql;

import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The characters that the database and its driver store unchanged. All others are escaped as in {@link StoredText}. */
public final class SupportedCharacters {
    public static final SupportedCharacters UNICODE = new SupportedCharacters(null);

    private static final int ASCII = 128;

    private final @Nullable BitSet supported;

    private SupportedCharacters(@Nullable BitSet supported) {
        this.supported = supported;
    }

    /** ASCII, and the characters of these texts, which have no surrogates. */
    public static SupportedCharacters of(Stream<String> texts) {
        var supported = new BitSet();
        supported.set(0, ASCII);
        texts.flatMapToInt(String::chars).forEach(supported::set);
        return new SupportedCharacters(supported);
    }

    /** The stored form of a text. */
    public String encode(String text) {
        String stored = StoredText.encode(text);
        if (supported == null) {
            return stored;
        }
        var escaped = new StringBuilder(stored.length());
        for (int i = 0; i < stored.length(); i++) {
            char c = stored.charAt(i);
            if (supported.get(c)) {
                escaped.append(c);
            } else {
                StoredText.escape(c, escaped);
            }
        }
        return escaped.toString();
    }
}
