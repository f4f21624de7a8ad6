package io.cdioutbox.internal.jdbc.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** A part of a statement, usually a condition, with the values of its parameters. */
public record Clause(String text, List<?> values) {
    public static final Clause TRUE = of("1 = 1");
    public static final Clause FALSE = of("1 = 0");

    /** The most values in one list. Every database accepts far more. */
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

    /** A condition that holds if the columns have the values of any of the items. Not every database has such lists. */
    public static <T> Clause inRows(String columns, List<T> items, Function<T, List<?>> values) {
        List<List<?>> padded = padded(items.stream().map(values).toList());
        String row = "(" + repeat("?", ", ", padded.get(0).size()) + ")";
        return new Clause("(" + columns + ") IN (" + repeat(row, ", ", padded.size()) + ")", padded);
    }

    /** A condition that holds if {@code condition} holds with the values of any of the items. */
    public static <T> Clause anyOf(String condition, List<T> items, Function<T, List<?>> values) {
        List<List<?>> padded = padded(items.stream().map(values).toList());
        return new Clause("(" + repeat(condition, " OR ", padded.size()) + ")", padded);
    }

    /** Repeats the last value until the size is a power of two, so that few distinct statements need preparing. */
    private static <T> List<T> padded(Collection<T> values) {
        var padded = new ArrayList<T>(values);
        while (Integer.bitCount(padded.size()) > 1) {
            padded.add(padded.get(padded.size() - 1));
        }
        return padded;
    }

    static String repeat(String text, String separator, int times) {
        return String.join(separator, Collections.nCopies(times, text));
    }

    public Clause and(Clause other) {
        if (equals(TRUE)) {
            return other;
        }
        return new Clause(text + " AND " + other.text, List.of(values, other.values));
    }

    public Clause or(Clause other) {
        return new Clause("(" + text + " OR " + other.text + ")", List.of(values, other.values));
    }

    public Clause negated() {
        return new Clause("NOT (" + text + ")", values);
    }
}
