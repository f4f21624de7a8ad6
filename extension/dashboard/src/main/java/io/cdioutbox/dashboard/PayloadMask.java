package io.cdioutbox.dashboard;

import io.cdioutbox.StoredEvent;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hides the values of an event's payload and headers where a stack trace quotes them, even shortened or in another
 * letter case.
 */
final class PayloadMask {
    private static final String HIDDEN = "***";
    private static final String CUT = "...";

    private static final Set<String> OWN_HEADERS = Set.of("outbox-crossings", "outbox-replayed");

    /** A value this long is found by any part of this length. A shorter one must stand as a word of its own. */
    private static final int RUN = 12;

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");
    private static final Pattern MEMBER_NAME = Pattern.compile("[a-z][A-Za-z]*");

    /** Stack frames and the names of exceptions, whose line numbers and words are not the event's. */
    private static final Pattern CODE =
            Pattern.compile("(?m)^\\tat \\S+\\(.*\\)$|(?:\\A|^Caused by: )[\\w.$]+(?=[:\\n])");

    private final String text;
    private final Map<String, List<Integer>> runs = new HashMap<>();
    private final List<Integer> cuts;
    private final BitSet hidden = new BitSet();

    private PayloadMask(String trace) {
        text = folded(trace);
        cuts = places(CUT);
        for (int at = 0; at + RUN <= text.length(); at++) {
            runs.computeIfAbsent(text.substring(at, at + RUN), run -> new ArrayList<>())
                    .add(at);
        }
    }

    /** The event's key stays, since it is shown anyway. */
    static String apply(String trace, StoredEvent event, Jsonb jsonb) {
        var mask = new PayloadMask(trace);
        Stream<String> headers = event.headers().entrySet().stream()
                .filter(header -> !OWN_HEADERS.contains(header.getKey()))
                .map(Map.Entry::getValue);
        Stream.concat(valuesOf(event.payload(), jsonb), headers)
                .filter(value -> !value.equals(event.key()))
                .map(value -> folded(value.strip()))
                .filter(value -> !value.isEmpty())
                .forEach(mask::hide);
        CODE.matcher(trace).results().forEach(code -> mask.hidden.clear(code.start(), code.end()));
        return mask.over(trace);
    }

    private static Stream<String> valuesOf(String payload, Jsonb jsonb) {
        try {
            return values(jsonb.fromJson(payload, Object.class));
        } catch (JsonbException notJson) {
            // A serializer of the application's wrote it, so any word may be a value.
            return WORD.matcher(payload).results().map(MatchResult::group);
        }
    }

    private static Stream<String> values(@Nullable Object json) {
        if (json instanceof Map<?, ?> object) {
            // The name of a member says what is wrong. Any other name is the key of a map, and so is data.
            Stream<String> keys = object.keySet().stream()
                    .map(String::valueOf)
                    .filter(MEMBER_NAME.asMatchPredicate().negate());
            return Stream.concat(keys, values(object.values()));
        } else if (json instanceof Collection<?> array) {
            return array.stream().flatMap(PayloadMask::values);
        } else if (json instanceof BigDecimal number) {
            return Stream.of(number.toString(), Double.toString(number.doubleValue()));
        }
        return json == null ? Stream.empty() : Stream.of(json.toString());
    }

    private void hide(String value) {
        for (int from = 0; from + RUN <= value.length(); from++) {
            List<Integer> found = runs.remove(value.substring(from, from + RUN));
            if (found != null) {
                found.forEach(at -> hidden.set(at, at + RUN));
            }
        }
        if (value.length() < RUN) {
            places(value).forEach(at -> hideWord(at, at + value.length()));
        }
        for (int end : cuts) {
            for (int length = 1; length < RUN; length++) {
                if (text.regionMatches(end - length, value, 0, length)) {
                    hideWord(end - length, end);
                }
            }
        }
    }

    private void hideWord(int start, int end) {
        if (!isInAWord(start) && !isInAWord(end)) {
            hidden.set(start, end);
        }
    }

    /** Whether the characters on both sides of a place are digits, or letters of a script that spaces its words. */
    private boolean isInAWord(int place) {
        if (place == 0 || place == text.length()) {
            return false;
        }
        char before = text.charAt(place - 1);
        char after = text.charAt(place);
        return (Character.isDigit(before) && Character.isDigit(after))
                || (Character.isLowerCase(before) && Character.isLowerCase(after));
    }

    private List<Integer> places(String part) {
        return Stream.iterate(text.indexOf(part), at -> at >= 0, at -> text.indexOf(part, at + 1))
                .toList();
    }

    private String over(String trace) {
        var masked = new StringBuilder();
        int shownFrom = 0;
        for (int at = hidden.nextSetBit(0); at >= 0; at = hidden.nextSetBit(shownFrom)) {
            masked.append(trace, shownFrom, at).append(HIDDEN);
            shownFrom = hidden.nextClearBit(at);
        }
        return masked.append(trace, shownFrom, trace.length()).toString();
    }

    /** In lower case, with each character in its place, which {@code toLowerCase} does not promise. */
    private static String folded(String text) {
        var lower = new StringBuilder(text.length());
        text.chars().forEach(c -> lower.append(Character.toLowerCase((char) c)));
        return lower.toString();
    }
}
