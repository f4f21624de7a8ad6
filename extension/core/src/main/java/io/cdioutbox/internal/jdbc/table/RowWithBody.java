package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.store.Body;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/** A row with its body, however large, ready to be inserted into another table. */
public record RowWithBody<T>(T row, Body body) {

    /**
     * Passes the rows to {@code move} with their bodies, one chunk at a time, and returns those that it moved. A row
     * that is gone is left out. The bodies are loaded before the call, since SQLite needs a transaction to begin with a
     * write.
     */
    public static <T> List<T> moveInChunks(
            List<T> rows,
            Function<T, EventColumns> event,
            Function<T, Optional<Body>> loader,
            UnaryOperator<List<RowWithBody<T>>> move) {
        var moved = new ArrayList<T>();
        ToIntFunction<T> size = row -> event.apply(row).size();
        for (List<T> chunk : ListSplitter.splitBySize(rows, size)) {
            var loaded = new ArrayList<RowWithBody<T>>();
            chunk.forEach(row -> loader.apply(row).ifPresent(body -> loaded.add(new RowWithBody<>(row, body))));
            move.apply(loaded).forEach(done -> moved.add(done.row()));
        }
        return moved;
    }
}
