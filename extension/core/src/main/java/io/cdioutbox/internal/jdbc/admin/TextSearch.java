package io.cdioutbox.internal.jdbc.admin;

import static java.util.Comparator.comparingInt;

import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.TextPart;
import io.cdioutbox.internal.store.Headers;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The conditions that look for a user's text within a column. They use no pattern, so no character is a wildcard.
 *
 * <p>A search of JSON as it is stored would find "nick" in a line break followed by "ick". So the database first replaces
 * each escape with single characters, and the text is escaped and then replaced in the same way.
 */
final class TextSearch {
    private static final Clause PAYLOAD = Clause.of("payload");
    private static final Pattern NEVER_ESCAPED = Pattern.compile("[A-Za-z0-9]+");
    private static final String SHORT_ESCAPED = "\\\"\b\f\n\r\t";
    private static final String SHORT_ESCAPES = "\\\"bfnrt";

    /** Apart from the quote and the slash, each becomes a character that JSON never has unescaped. */
    private static final List<Replacement> UNESCAPING = List.of(
            new Replacement("\\\\", "\1"),
            new Replacement("\\\"", "\""),
            new Replacement("\\/", "/"),
            new Replacement("\\b", "\b"),
            new Replacement("\\f", "\f"),
            new Replacement("\\n", "\n"),
            new Replacement("\\r", "\r"),
            new Replacement("\\t", "\t"),
            new Replacement("\\u000", "\2"),
            new Replacement("\\u001", "\3"));

    private static final String HTML = "<>&='\u2028\u2029";

    private TextSearch() {}

    private record Replacement(String from, String to) {}

    static Clause hasHeader(Dialect dialect, String name, String value) {
        String header = '&' + Headers.write(Map.of(name, value)) + '&';
        Function<String, Clause> in = column -> Clause.of(column + " IS NOT NULL")
                .and(dialect.contains(Clause.of(dialect.concat(dialect.concat("'&'", column), "'&'")), header));
        return in.apply("context_headers").or(in.apply("trace_headers"));
    }

    static Clause payloadContains(Dialect dialect, String text, boolean ownSerializer) {
        List<Replacement> replacements = replacementsFor(text);
        Clause unescaped = unescaped(replacements);
        Stream<Clause> searches = spellings(text, ownSerializer)
                .map(json -> replace(json, replacements))
                .distinct()
                .map(part -> dialect.contains(unescaped, new TextPart(part)));
        if (ownSerializer) {
            // The payload need not be JSON. It may also end with the text, where a final space is escaped.
            Stream<Clause> plain = Stream.of(new TextPart(text), text).map(part -> dialect.contains(PAYLOAD, part));
            searches = Stream.concat(plain, searches);
        }
        // Most rows fail this cheap test, and so are not unescaped.
        Clause candidate = NEVER_ESCAPED
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .max(comparingInt(String::length))
                .map(word -> dialect.contains(PAYLOAD, word))
                .orElse(Clause.TRUE);
        return candidate.and(searches.reduce(Clause::or).orElseThrow());
    }

    /** The last digit of a control character's escape is left, unless the text could start with it. */
    private static List<Replacement> replacementsFor(String text) {
        var replacements = new ArrayList<>(UNESCAPING);
        char first = text.charAt(0);
        if (HexFormat.isHexDigit(first)) {
            replacements.add(new Replacement("\2" + first, "\4"));
            replacements.add(new Replacement("\3" + first, "\5"));
        }
        return replacements;
    }

    private static Clause unescaped(List<Replacement> replacements) {
        Clause text = PAYLOAD;
        for (Replacement each : replacements) {
            text = Clause.of("REPLACE(" + text.text() + ", ?, ?)", text.values(), each.from(), each.to());
        }
        return text;
    }

    private static String replace(String json, List<Replacement> replacements) {
        String text = json;
        for (Replacement each : replacements) {
            text = text.replace(each.from(), each.to());
        }
        return text;
    }

    /** Other libraries escape more than JSON demands: Gson the characters of HTML, and some all but ASCII. */
    private static Stream<String> spellings(String text, boolean ownSerializer) {
        if (!ownSerializer) {
            return Stream.of(escape(text, c -> false, HexFormat.of()));
        }
        return Stream.<IntPredicate>of(c -> false, c -> HTML.indexOf(c) >= 0, c -> c > 0x7F)
                .flatMap(also -> Stream.of(HexFormat.of(), HexFormat.of().withUpperCase())
                        .map(hex -> escape(text, also, hex)));
    }

    private static String escape(String text, IntPredicate also, HexFormat hex) {
        var json = new StringBuilder();
        text.codePoints().forEach(c -> {
            int shortEscape = SHORT_ESCAPED.indexOf(c);
            if (shortEscape >= 0) {
                json.append('\\').append(SHORT_ESCAPES.charAt(shortEscape));
            } else if (c < ' ' || Character.getType(c) == Character.SURROGATE || also.test(c)) {
                for (char unit : Character.toChars(c)) {
                    json.append("\\u").append(hex.toHexDigits(unit));
                }
            } else {
                json.appendCodePoint(c);
            }
        });
        return json.toString();
    }
}
