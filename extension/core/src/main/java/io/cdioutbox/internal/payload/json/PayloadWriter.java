package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.PayloadLimits.TooLarge;
import java.io.Writer;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Collects a payload and counts its bytes in UTF-8. Past the limit it only counts, and far past it, it throws. */
final class PayloadWriter extends Writer {
    /** How far past the limit it keeps counting, to report the exact size. */
    private static final long COUNTED_EXCESS = 4 << 20;

    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

    private final StringBuilder text = new StringBuilder(0);
    private final long limit;
    private long bytes;
    private boolean surrogates;

    PayloadWriter(long limit) {
        this.limit = limit;
    }

    static void checkSize(String text, long limit) {
        if (text.length() * 3L > limit) {
            long bytes = text.chars().mapToLong(c -> utf8Length((char) c)).sum();
            if (bytes > limit) {
                throw new TooLarge(Long.toString(bytes), limit);
            }
        }
    }

    /** Fails early if this many more bytes would be far past the limit. */
    void checkRoomFor(long more) {
        if (bytes + more - COUNTED_EXCESS > limit) {
            throw new TooLarge("at least " + (bytes + more), limit);
        }
    }

    @Override
    public void write(char[] chars, int offset, int length) {
        bytes += length;
        for (int i = offset; i < offset + length; i++) {
            if (chars[i] >= 0x80) {
                bytes += utf8Length(chars[i]) - 1;
                surrogates |= Character.isSurrogate(chars[i]);
            }
        }
        if (bytes <= limit) {
            text.append(String.valueOf(chars, offset, length));
        } else {
            checkRoomFor(0);
        }
    }

    String finish() {
        if (bytes > limit) {
            throw new TooLarge(Long.toString(bytes), limit);
        }
        if (!surrogates) {
            return text.toString();
        }
        // UTF-8 cannot encode half a surrogate pair, but a JSON escape can.
        String result = LONE_SURROGATE
                .matcher(text)
                .replaceAll(half ->
                        "\\\\u" + HexFormat.of().toHexDigits(half.group().charAt(0)));
        checkSize(result, limit);
        return result;
    }

    private static int utf8Length(char c) {
        return c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
