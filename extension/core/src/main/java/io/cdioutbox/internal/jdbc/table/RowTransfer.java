package io.cdioutbox.internal.jdbc.table;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Table;

/**
 * A way for events to change tables without leaving the database.
 *
 * @param own the expressions for those columns of the destination that follow the {@link EventColumns}
 */
public record RowTransfer(String source, Table destination, Clause own) {
    private static final String SHARED =
            EventColumns.ALL.stream().map(Table.Column::name).collect(joining(", "));

    /** The statement, up to its WHERE, that copies from something with the source's columns. */
    public String insertFrom(String rows) {
        return destination.insertInto() + " SELECT " + SHARED + ", " + own.text() + " FROM " + rows;
    }
}
