package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.store.Body;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A row with its body, however large, on its way to another table. */
public record RowWithBody<T>(T row, Body body) {

    /** Leaves out the rows that are gone. */
    public static <T> List<RowWithBody<T>> fetch(List<T> rows, Function<T, Optional<Body>> body) {
        return rows.stream()
                .flatMap(row -> body.apply(row).map(found -> new RowWithBody<>(row, found)).stream())
                .toList();
    }
}
