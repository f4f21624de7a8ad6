package io.cdioutbox.internal.jdbc.sql;

/** A table, with the columns for which an insert gives values, separated by commas. */
public record Table(String name, String columns) {

    /** The start of an INSERT, up to its values. */
    public String insertInto() {
        return "INSERT INTO " + name + " (" + columns + ")";
    }

    public Sql insert(int rows) {
        String row = "(" + Clause.repeat("?", ", ", columns.split(",").length) + ")";
        return Sql.plain(insertInto() + " VALUES " + Clause.repeat(row, ", ", rows));
    }
}
