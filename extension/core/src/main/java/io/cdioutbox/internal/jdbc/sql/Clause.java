package io.cdioutbox.internal.jdbc.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A condition and the values of its parameters. */
public record Clause(String text, List<?> values) {
    public static final Clause TRUE = of("1 = 1");
    public static final Clause FALSE = of("1 = 0");

    /** The most values for one list, well within what every database takes. */
    public static final int MAX_LIST = 256;

    public static Clause of(String text, Object... values) {
        return new Clause(text, List.of(values));
    }

    public static Clause in(String column, Collection<?> values) {
        if (values.isEmpty()) {
            return FALSE;
        }
        List<?> padded = padded(values);
        int length = Math.min(padded.size(), MAX_LIST);
        String list = column + " IN (" + repeat("?", ", ", length) + ")";
        // Oracle takes no more than 1,000 values in one list.
        int lists = padded.size() / length;
        return new Clause(lists == 1 ? list : "(" + repeat(list, " OR ", lists) + ")", padded);
    }

    /** Repeats the last value up to a power of two, so that few statements need preparing. */
    public static <T> List<T> padded(Collection<T> values) {
        var padded = new ArrayList<T>(values);
        while (Integer.bitCount(padded.size()) > 1) {
            padded.add(padded.get(padded.size() - 1));
        }
        return padded;
    }

    public static String repeat(String text, String separator, int times) {
        return String.join(separator, Collections.nCopies(times, text));
    }

    public Clause and(Clause other) {
        if (equals(TRUE)) {
            return other;
        }
        return new Clause(text + " AND " + other.text, List.of(values, other.values));
    }

    public Clause negated() {
        return new Clause("NOT (" + text + ")", values);
    }
}
