package io.cdioutbox.internal.handler;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What slows the calls of a queue.
 *
 * @param interval the least time from the start of one call to the next in the whole cluster, or zero for no rate
 * @param brake whether the queue slows to a few probes a second while all of its calls fail
 */
public record Pacing(Duration interval, boolean brake) {
    public static final Pacing NONE = new Pacing(Duration.ZERO, false);

    private static final int MOST_CALLS = 1_000_000;
    private static final Pattern RATE =
            Pattern.compile("\\h*(?:none|off|(\\d{1,7})\\h*/\\h*(s|secs?|seconds?|m|mins?|minutes?|h|hours?))\\h*");

    public boolean hasRate() {
        return !interval.isZero();
    }

    /** The interval for a rate such as {@code 10/s}. It is rounded up, so that the rate is never exceeded. */
    public static Duration intervalOf(String rate) {
        Matcher parts = RATE.matcher(rate.toLowerCase(Locale.ROOT));
        boolean matches = parts.matches();
        if (matches && parts.group(1) == null) {
            return Duration.ZERO;
        }
        long calls = matches ? Long.parseLong(parts.group(1)) : 0;
        if (calls < 1 || calls > MOST_CALLS) {
            throw new IllegalArgumentException('"' + rate + "\" is no rate. Write a whole number of calls from 1 to "
                    + MOST_CALLS + " for a second, a minute or an hour, such as 10/s, 30/m or 500/h. For no limit,"
                    + " write none.");
        }
        Duration period =
                switch (parts.group(2).charAt(0)) {
                    case 's' -> Duration.ofSeconds(1);
                    case 'm' -> Duration.ofMinutes(1);
                    default -> Duration.ofHours(1);
                };
        return period.plusNanos(calls - 1).dividedBy(calls);
    }
}
