package io.cdioutbox.internal.jdbc.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of text, in which any Java string survives every database and compares exactly there. Ordinary text
 * is stored unchanged. Four things are escaped, as U+001B and four hex digits: NUL (which PostgreSQL refuses), a lone
 * surrogate (which UTF-8 cannot hold), a final space (which most collations ignore) and U+001B itself. The empty
 * string, which Oracle would turn into null, is stored as U+001B alone.
 */
public final class StoredText {
    private static final char ESCAPE = 0x1B;
    private static final String EMPTY = String.valueOf(ESCAPE);
    private static final int DIGITS = 4;
    private static final Pattern ESCAPED = Pattern.compile(ESCAPE + "(\\p{XDigit}{4})");

    private StoredText() {}

    static String encode(String text) {
        int next = nextToEscape(text, 0);
        if (next == text.length()) {
            return text.isEmpty() ? EMPTY : text;
        }
        var stored = new StringBuilder(text.length() + DIGITS);
        int copied = 0;
        while (next < text.length()) {
            escape(text.charAt(next), stored.append(text, copied, next));
            copied = next + 1;
            next = nextToEscape(text, copied);
        }
        return stored.append(text, copied, text.length()).toString();
    }

    static void escape(char c, StringBuilder stored) {
        stored.append(ESCAPE).append(HexFormat.of().toHexDigits(c));
    }

    /** Never fails: in a row that was edited by hand, an escape without its digits stays as it is. */
    static String decode(String stored) {
        if (stored.indexOf(ESCAPE) < 0) {
            return stored;
        }
        if (stored.equals(EMPTY)) {
            return "";
        }
        return ESCAPED.matcher(stored)
                .replaceAll(hex -> Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(hex.group(1)))));
    }

    public static @Nullable String readNullable(ResultSet row, int column) throws SQLException {
        String stored = row.getString(column);
        return stored == null ? null : decode(stored);
    }

    /** Reads null as the empty text. */
    public static String read(ResultSet row, int column) throws SQLException {
        String text = readNullable(row, column);
        return text == null ? "" : text;
    }

    private static int nextToEscape(String text, int from) {
        int length = text.length();
        int i = from;
        while (i < length) {
            char c = text.charAt(i);
            if (c == 0 || c == ESCAPE) {
                return i;
            } else if (!Character.isSurrogate(c)) {
                i++;
            } else if (i + 1 < length && Character.isSurrogatePair(c, text.charAt(i + 1))) {
                i += 2;
            } else {
                return i;
            }
        }
        return from < length && text.endsWith(" ") ? length - 1 : length;
    }
}
