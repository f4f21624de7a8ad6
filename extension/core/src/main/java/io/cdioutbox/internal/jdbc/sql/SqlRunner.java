package io.cdioutbox.internal.jdbc.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs statements. A parameter may be a collection, which stands for each of its values in turn. */
public interface SqlRunner {

    <T> List<T> query(Sql sql, RowReader<T> reader, @Nullable Object... values);

    /** Returns the number of rows changed. */
    int update(Sql sql, @Nullable Object... values);

    /** Runs a statement whose row or table may exist already, and returns whether it inserted a row. */
    boolean insertIfAbsent(Sql sql, @Nullable Object... values);

    void batch(Sql sql, List<? extends List<?>> rows);

    /** Runs several statements as one change, in the calling thread's transaction or else in a new one. */
    <T> T atomically(Supplier<T> work);

    default <T> Optional<T> first(Sql sql, RowReader<T> reader, @Nullable Object... values) {
        return query(sql, reader, values).stream().findFirst();
    }

    /** Returns the first column of each row. */
    default List<Long> numbers(Sql sql, @Nullable Object... values) {
        return query(sql, row -> row.getLong(1), values);
    }

    /** Runs an UPDATE or a DELETE of events. {@code change} is the statement up to its WHERE. */
    default int change(Clause change, Clause where) {
        return update(Sql.fenced(change.text() + " WHERE " + where.text()), change.values(), where.values());
    }

    /** Turns the current row of a result into a value. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
