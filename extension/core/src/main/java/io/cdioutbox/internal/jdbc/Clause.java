package io.cdioutbox.internal.jdbc;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A condition and the values of its parameters. */
record Clause(String text, List<?> values) {
    static final Clause TRUE = of("1 = 1");
    static final Clause FALSE = of("1 = 0");

    /** The most values for one list, well within what every database takes. */
    static final int MAX_LIST = 256;

    static Clause of(String text, Object... values) {
        return new Clause(text, List.of(values));
    }

    static Clause in(String column, Collection<?> values) {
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
    static <T> List<T> padded(Collection<T> values) {
        var padded = new ArrayList<T>(values);
        while (Integer.bitCount(padded.size()) > 1) {
            padded.add(padded.get(padded.size() - 1));
        }
        return padded;
    }

    static String repeat(String text, String separator, int times) {
        return String.join(separator, Collections.nCopies(times, text));
    }

    Clause and(Clause other) {
        if (equals(TRUE)) {
            return other;
        }
        return new Clause(text + " AND " + other.text, List.of(values, other.values));
    }

    Clause negated() {
        return new Clause("NOT (" + text + ")", values);
    }
}
