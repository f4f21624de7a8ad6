package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.name.NameMark;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps a row from starting that was cancelled or replaced while it waited in memory. Any thread may call it. */
final class NamedRows {
    /** If a name is always replaced between the read and the start, a replaced row must run, or none ever would. */
    private static final int SKIPS_IN_A_ROW = 3;

    private final RowStore store;
    private final Map<String, Integer> skips = Collections.synchronizedMap(new RecentEvents<>());

    NamedRows(RowStore store) {
        this.store = store;
    }

    /** The rows with no name. The others have passed {@link #runnable}, which may have let a replaced one through. */
    static List<Row> unchecked(List<Row> rows) {
        return rows.stream().filter(row -> !NameMark.isOn(row.envelope())).toList();
    }

    /** Returns the row with its body, if it may start. A replaced row with a large payload has lost its body. */
    Optional<Row> runnable(Row row) {
        String copy = NameMark.of(row.envelope()).orElseThrow().hash()
                + row.envelope().handler();
        Optional<Row> stored = store.body(row).map(row::with);
        if (stored.isEmpty()
                && (skips.merge(copy, 1, Integer::sum) <= SKIPS_IN_A_ROW
                        || row.body() == null
                        || !store.mayRunReplaced(row))) {
            return Optional.empty();
        }
        skips.remove(copy);
        return stored.or(() -> Optional.of(row));
    }
}
