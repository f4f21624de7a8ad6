package io.cdioutbox.internal.payload.json;

import java.io.Writer;
import java.util.HexFormat;

/** Collects a payload and measures it in UTF-8. Past the limit it keeps nothing, and soon gives up counting. */
public final class PayloadWriter extends Writer {
    /** How far past the limit it is worth going on, to tell the user the exact size. */
    private static final long COUNTED_EXCESS = 4 << 20;

    private final StringBuilder text = new StringBuilder(0);
    private final long limit;
    private long bytes;
    private boolean surrogates;

    PayloadWriter(long limit) {
        this.limit = limit;
    }

    /** Refuses the text of an application's own serializer, if it is too large. */
    public static void checkSize(String text, long limit) {
        if (text.length() * 3L > limit) {
            long bytes = text.chars().mapToLong(c -> utf8Length((char) c)).sum();
            if (bytes > limit) {
                throw new TooLarge(Long.toString(bytes), limit);
            }
        }
    }

    /** Refuses at once a value that is known to need so many more bytes. */
    void expect(long more) {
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
            expect(0);
        }
    }

    String finish() {
        if (bytes > limit) {
            throw new TooLarge(Long.toString(bytes), limit);
        }
        if (!surrogates) {
            return text.toString();
        }
        // UTF-8 has no form for half a surrogate pair, and JSON has.
        StringBuilder escaped = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            if (Character.getType(point) == Character.SURROGATE) {
                escaped.append("\\u").append(HexFormat.of().toHexDigits((char) point));
            } else {
                escaped.appendCodePoint(point);
            }
        });
        String whole = escaped.toString();
        checkSize(whole, limit);
        return whole;
    }

    private static int utf8Length(char c) {
        return c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    public static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TooLarge(String size, long limit) {
            super("its payload is " + size + " bytes, and outbox.max-payload-size is " + limit
                    + " bytes. Keep the bulk elsewhere and put its id in the event, or raise the setting.");
        }
    }
}
