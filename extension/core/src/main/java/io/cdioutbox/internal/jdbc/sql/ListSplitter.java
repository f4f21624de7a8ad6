package io.cdioutbox.internal.jdbc.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Splits a list into chunks that are small enough for one statement, for one transaction and for memory. */
public final class ListSplitter {
    private static final int MAX_CHARACTERS = 1 << 20;

    private ListSplitter() {}

    public static <T> List<List<T>> split(List<T> items) {
        return splitBySize(items, item -> 0);
    }

    /** Applies a change to each chunk, and adds up the counts that it returns. */
    public static <T> int sumOverChunks(List<T> items, ToIntFunction<List<T>> change) {
        return split(items).stream().mapToInt(change).sum();
    }

    /** Also limits the characters in a chunk. An item that exceeds the limit gets a chunk to itself. */
    public static <T> List<List<T>> splitBySize(List<T> items, ToIntFunction<T> characters) {
        var chunks = new ArrayList<List<T>>();
        int start = 0;
        long size = 0;
        for (int i = 0; i < items.size(); i++) {
            int next = characters.applyAsInt(items.get(i));
            if (i - start == Clause.MAX_LIST || (i > start && size + next > MAX_CHARACTERS)) {
                chunks.add(items.subList(start, i));
                start = i;
                size = 0;
            }
            size += next;
        }
        if (start < items.size()) {
            chunks.add(items.subList(start, items.size()));
        }
        return chunks;
    }

    /** Splits a list wherever the answer of {@code kind} changes. */
    public static <T> List<List<T>> runs(List<T> items, Predicate<T> kind) {
        var runs = new ArrayList<List<T>>();
        for (int start = 0, end = 1; end <= items.size(); end++) {
            if (end == items.size() || kind.test(items.get(end)) != kind.test(items.get(start))) {
                runs.add(items.subList(start, end));
                start = end;
            }
        }
        return runs;
    }
}
