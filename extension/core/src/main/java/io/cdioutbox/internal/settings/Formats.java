package io.cdioutbox.internal.settings;

import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns text into values, and throws {@link BadValue} where it would have to guess. */
final class Formats {

    /** Three decimals are left out, because 1.500 is fifteen hundred in much of the world. */
    private static final String NUMBER = "(\\d{1,12}(?:\\.\\d{1,2})?)";

    private static final Pattern TIME_PART = Pattern.compile(NUMBER + "\\h*([a-z]+)\\h*");
    private static final Pattern SIZE = Pattern.compile(NUMBER + "\\h*([a-z]*)");
    private static final Pattern COUNT = Pattern.compile("\\+?\\d{1,18}");

    /** Leaves room for the longest table or index name within PostgreSQL's 63 characters. */
    private static final Pattern TABLE_PREFIX = Pattern.compile("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,31}");

    private Formats() {}

    static boolean flag(String text) {
        return switch (lower(text)) {
            case "true", "yes", "y", "on", "1" -> true;
            case "false", "no", "n", "off", "0" -> false;
            default -> throw bad(text, "is neither true nor false. Write one of the two.");
        };
    }

    static String tablePrefix(String text) {
        if (!TABLE_PREFIX.matcher(text).matches()) {
            throw bad(
                    text,
                    "cannot begin a table's name. Write up to 32 ASCII letters, digits and underscores, with no digit"
                            + " first and optionally after a schema: outbox_ or shop.outbox_.");
        }
        return text;
    }

    /** A relative path would depend on where the server was started from. */
    static List<Path> directories(String text) {
        try {
            List<Path> paths = Stream.of(text.split(",", -1))
                    .map(path -> Path.of(path.strip()))
                    .distinct()
                    .toList();
            if (paths.stream().allMatch(Path::isAbsolute)) {
                return paths;
            }
        } catch (InvalidPathException e) {
            throw bad(
                    text,
                    "is no path on this machine (" + e.getReason()
                            + "). Write another, or for letters beyond ASCII start the server in a UTF-8 locale.");
        }
        throw bad(text, "is not an absolute path. Write one such as /var/lib/shop/archive, or several with commas.");
    }

    static Function<String, String> oneOf(String... choices) {
        return text -> {
            var choice = lower(text).replace('_', '-');
            if (!List.of(choices).contains(choice)) {
                throw bad(text, "is not a choice. Write one of: " + String.join(", ", choices) + ".");
            }
            return choice;
        };
    }

    static Function<String, Integer> count(int max) {
        return between("1", Integer.toString(max), Formats::wholeNumber).andThen(Long::intValue);
    }

    static Function<String, Duration> duration(String min, String max) {
        return between(min, max, Formats::time);
    }

    /** Six months that were read as six minutes would delete what was meant to be kept. */
    static Duration retention(String text) {
        if (text.matches("[\\d.]+\\h*M")) {
            throw bad(text, "could mean months or minutes. Write days, such as 180d, or minutes, such as 6min.");
        }
        return duration("1s", "36500d").apply(text);
    }

    static Function<String, Long> size(String min, String max) {
        return between(min, max, Formats::bytes).andThen(BigDecimal::longValue);
    }

    private static <T extends Comparable<T>> Function<String, T> between(
            String min, String max, Function<String, T> format) {
        return text -> {
            T value = format.apply(text);
            if (value.compareTo(format.apply(min)) < 0 || value.compareTo(format.apply(max)) > 0) {
                throw bad(text, "is out of range. Write a value from " + min + " to " + max + ".");
            }
            return value;
        };
    }

    private static long wholeNumber(String text) {
        if (!COUNT.matcher(text).matches()) {
            throw bad(text, "is not a count. Write digits alone, such as 100.");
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

    private static BadValue notADuration(String text) {
        return bad(text, "is not a duration. Write a number and a unit (ms, s, m, h or d), such as 5s, 1.5h or PT5S.");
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

    private static BadValue notASize(String text) {
        return bad(text, "is not a size. Write a number and a unit (B, kB, KiB, MB or MiB), such as 10MiB.");
    }

    private static BadValue bad(String text, String complaint) {
        var comment = text.contains("#") ? " A comment needs a line of its own." : "";
        var quotes = text.startsWith("\"") || text.startsWith("'") ? " Leave the quotes out." : "";
        return new BadValue("\"" + text + "\" " + complaint + comment + quotes);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
