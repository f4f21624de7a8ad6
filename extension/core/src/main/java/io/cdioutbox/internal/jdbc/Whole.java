package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.store.Body;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A row with its body, however large, on its way to another table. */
record Whole<T>(T row, Body body) {

    /** Leaves out the rows that are gone. */
    static <T> List<Whole<T>> fetch(List<T> rows, Function<T, Optional<Body>> body) {
        return rows.stream()
                .flatMap(row -> body.apply(row).map(found -> new Whole<>(row, found)).stream())
                .toList();
    }
}
