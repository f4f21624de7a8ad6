package io.cdioutbox.internal.jdbc.sql;

import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The characters that the database and its driver keep. {@link StoredText}'s escape stands for all others. */
public final class SupportedCharacters {
    public static final SupportedCharacters UNICODE = new SupportedCharacters(null);

    private static final int ASCII = 128;

    private final @Nullable BitSet kept;

    private SupportedCharacters(@Nullable BitSet kept) {
        this.kept = kept;
    }

    /** ASCII, and the characters of these texts, which have no surrogates. */
    public static SupportedCharacters of(Stream<String> texts) {
        var kept = new BitSet();
        kept.set(0, ASCII);
        texts.flatMapToInt(String::chars).forEach(kept::set);
        return new SupportedCharacters(kept);
    }

    /** The stored form of a text. */
    public String encode(String text) {
        String stored = StoredText.encode(text);
        if (kept == null) {
            return stored;
        }
        var escaped = new StringBuilder(stored.length());
        for (int i = 0; i < stored.length(); i++) {
            char c = stored.charAt(i);
            if (kept.get(c)) {
                escaped.append(c);
            } else {
                StoredText.escape(c, escaped);
            }
        }
        return escaped.toString();
    }
}
