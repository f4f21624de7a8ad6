package io.cdioutbox.internal.jdbc.sql;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A table that holds events, with the columns that an insert gives: the {@link EventColumns}, then its own. */
public record Table(String name, List<Column> columns) {

    public static Table ofEvents(String name, Column... own) {
        return new Table(
                name, Stream.concat(EventColumns.ALL.stream(), Stream.of(own)).toList());
    }

    /** The statement up to its values. */
    public String insertInto() {
        return columns.stream().map(Column::name).collect(joining(", ", "INSERT INTO " + name + " (", ")"));
    }

    public Sql insert(int rows) {
        String row = "(" + Clause.repeat("?", ", ", columns.size()) + ")";
        return Sql.plain(insertInto() + " VALUES " + Clause.repeat(row, ", ", rows));
    }

    /** Inserts a row for each item of one of the {@link ListSplitter}, in order. The caller has a transaction. */
    public <T> void insertAll(Jdbc jdbc, List<T> items, Function<T, List<?>> values) {
        if (!items.isEmpty()) {
            jdbc.dialect().insertAll(jdbc, this, items.stream().map(values).toList());
        }
    }

    /** A column, with its type as a {@link SqlArray} names it. */
    public record Column(String name, String type) {

        public static Column bigint(String name) {
            return new Column(name, "int8");
        }

        public static Column integer(String name) {
            return new Column(name, "int4");
        }

        public static Column text(String name) {
            return new Column(name, "text");
        }
    }
}
