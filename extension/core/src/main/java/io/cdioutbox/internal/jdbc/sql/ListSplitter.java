package io.cdioutbox.internal.jdbc.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Cuts work into parts that bound a statement, a transaction and the memory that either needs. */
public final class ListSplitter {
    private static final int MAX_CHARACTERS = 1 << 20;

    private ListSplitter() {}

    public static <T> List<List<T>> of(List<T> items) {
        return bySize(items, item -> 0);
    }

    /** An item that is too large for any part has one to itself. */
    public static <T> List<List<T>> bySize(List<T> items, ToIntFunction<T> characters) {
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
}
