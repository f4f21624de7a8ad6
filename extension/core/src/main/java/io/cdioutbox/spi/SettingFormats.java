package io.cdioutbox.spi;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The formats of the outbox's own settings, for use in {@link Setting#of}. Each ignores letter case. It throws an {@link
 * IllegalArgumentException} for text that is invalid or ambiguous, with a message that quotes the text.
 */
public final class SettingFormats {

    /** Three decimals are left out, because 1.500 is fifteen hundred in much of the world. */
    private static final String NUMBER = "(\\d{1,12}(?:\\.\\d{1,2})?)";

    private static final Pattern TIME_PART = Pattern.compile(NUMBER + "\\h*([a-z]+)\\h*");
    private static final Pattern SIZE = Pattern.compile(NUMBER + "\\h*([a-z]*)");
    private static final Pattern COUNT = Pattern.compile("\\+?\\d{1,18}");

    private SettingFormats() {}

    /**
     * Reads {@code true}, {@code yes}, {@code y}, {@code on} and {@code 1}, and their opposites.
     *
     * @return the format
     */
    public static Function<String, Boolean> flag() {
        return text -> switch (lower(text)) {
            case "true", "yes", "y", "on", "1" -> true;
            case "false", "no", "n", "off", "0" -> false;
            default -> throw invalid(text, "is neither true nor false. Write one of the two.");
        };
    }

    /**
     * Reads one of several words. The user may write an underscore for a hyphen.
     *
     * @param choices the words, in lower case and with hyphens, such as {@code fail-fast}
     * @return the format, which returns the word as it is spelled here
     */
    public static Function<String, String> oneOf(String... choices) {
        List<String> words = List.of(choices);
        return text -> {
            var choice = lower(text).replace('_', '-');
            if (!words.contains(choice)) {
                throw invalid(text, "is not a choice. Write one of: " + String.join(", ", words) + ".");
            }
            return choice;
        };
    }

    /**
     * Reads a whole number that is at least 1.
     *
     * @param max the largest number allowed
     * @return the format
     */
    public static Function<String, Integer> count(int max) {
        return between("1", Integer.toString(max), SettingFormats::wholeNumber).andThen(Long::intValue);
    }

    /**
     * Reads a duration such as {@code 250ms}, {@code 1h 30m} or {@code PT5S}. A number without a unit is refused.
     *
     * @param min the shortest duration allowed, written in the same way
     * @param max the longest duration allowed
     * @return the format
     * @throws IllegalArgumentException if a limit is not a duration
     */
    public static Function<String, Duration> duration(String min, String max) {
        return between(min, max, SettingFormats::time);
    }

    /**
     * Reads a number of bytes, such as {@code 4096}, {@code 500kB} or {@code 10MiB}.
     *
     * @param min the smallest size allowed, written in the same way
     * @param max the largest size allowed
     * @return the format
     * @throws IllegalArgumentException if a limit is not a size
     */
    public static Function<String, Long> size(String min, String max) {
        return between(min, max, SettingFormats::bytes).andThen(BigDecimal::longValue);
    }

    private static <T extends Comparable<T>> Function<String, T> between(
            String min, String max, Function<String, T> format) {
        T lowest = format.apply(min);
        T highest = format.apply(max);
        return text -> {
            T value = format.apply(text);
            if (value.compareTo(lowest) < 0 || value.compareTo(highest) > 0) {
                throw invalid(text, "is out of range. Write a value from " + min + " to " + max + ".");
            }
            return value;
        };
    }

    private static long wholeNumber(String text) {
        if (!COUNT.matcher(text).matches()) {
            throw invalid(text, "is not a count. Write digits alone, such as 100.");
        }
        return Long.parseLong(text);
    }

    private static Duration time(String text) {
        if (lower(text).startsWith("p")) {
            try {
                return Duration.parse(text);
            } catch (DateTimeParseException e) {
                throw notADuration(text);
            }
        }
        var total = Duration.ZERO;
        var part = TIME_PART.matcher(lower(text));
        for (int at = 0; at < part.regionEnd(); at = part.end()) {
            if (!part.region(at, part.regionEnd()).lookingAt()) {
                throw notADuration(text);
            }
            var millis = new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(millisIn(part.group(2), text)));
            total = total.plusMillis(
                    millis.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
        }
        return total;
    }

    private static long millisIn(String unit, String text) {
        return switch (unit) {
            case "ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            case "w", "week", "weeks" -> 604_800_000;
            default -> throw notADuration(text);
        };
    }

    private static IllegalArgumentException notADuration(String text) {
        return invalid(
                text, "is not a duration. Write a number and a unit (ms, s, m, h or d), such as 5s, 1.5h or PT5S.");
    }

    private static BigDecimal bytes(String text) {
        var size = SIZE.matcher(lower(text));
        if (!size.matches()) {
            throw notASize(text);
        }
        long unit =
                switch (size.group(2)) {
                    case "", "b", "byte", "bytes" -> 1;
                    case "kb" -> 1000;
                    case "mb" -> 1_000_000;
                    case "gb" -> 1_000_000_000;
                    case "k", "ki", "kib" -> 1 << 10;
                    case "m", "mi", "mib" -> 1 << 20;
                    case "g", "gi", "gib" -> 1 << 30;
                    default -> throw notASize(text);
                };
        return new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(unit));
    }

    private static IllegalArgumentException notASize(String text) {
        return invalid(text, "is not a size. Write a number and a unit (B, kB, KiB, MB or MiB), such as 10MiB.");
    }

    private static IllegalArgumentException invalid(String text, String complaint) {
        return new IllegalArgumentException("\"" + text + "\" " + complaint);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
