package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.SQLException;
import java.util.Optional;

/** H2, from version 2. */
final class H2Dialect extends Dialect {
    // For ">", H2 walks over all the equal entries. Stored text has no NUL, so U+0001 makes the next possible name.
    private static final Sql SUMMARY = Sql.indexed("""
            WITH RECURSIVE occupied (name) AS (
                SELECT (SELECT queue FROM outbox_delivery {BY_LANE} WHERE TRUE ORDER BY queue FETCH FIRST ROW ONLY)
                UNION ALL
                SELECT (SELECT queue FROM outbox_delivery {BY_LANE}
                        WHERE queue >= occupied.name || CHAR(1) ORDER BY queue FETCH FIRST ROW ONLY)
                FROM occupied WHERE name IS NOT NULL)
            SELECT NULL, {NOW}
            UNION ALL SELECT name, NULL FROM occupied WHERE name IS NOT NULL
            UNION ALL SELECT queue, held_until FROM outbox_queue_hold WHERE TRUE""");

    H2Dialect() {
        super("h2", "CAST(FLOOR(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000) AS BIGINT)");
    }

    @Override
    public Optional<Sql> summaryQuery() {
        return Optional.of(SUMMARY);
    }

    @Override
    public String databaseIdentity() {
        return "SELECT COALESCE(DATABASE_PATH(), DATABASE())";
    }

    @Override
    public Optional<Sql> schemasWithTables() {
        return Optional.of(Sql.plain("""
                SELECT QUOTE_IDENT(table_schema), table_schema = CURRENT_SCHEMA FROM INFORMATION_SCHEMA.TABLES
                WHERE UPPER(table_name) = UPPER('outbox_delivery')"""));
    }

    @Override
    String textOf(SqlPlaceholder placeholder) {
        return placeholder == SqlPlaceholder.BY_LANE
                ? "USE INDEX (outbox_delivery_by_lane)"
                : super.textOf(placeholder);
    }

    /**
     * Before 2.3.232, H2 may cache the result of a query that raced a commit, and repeat it until the table next
     * changes. It caches none that calls {@code RAND}.
     */
    @Override
    public String render(Sql sql, boolean inTransaction) {
        String statement = expand(sql);
        return sql.access().takesLocks() ? statement : statement.replace("WHERE ", "WHERE RAND() < 2 AND ");
    }

    @Override
    public boolean isDuplicate(SQLException e) {
        return e.getErrorCode() == 23505;
    }

    @Override
    public Clause contains(Clause text, Object part) {
        return Clause.of("LOCATE(?, " + text.text() + ") > 0", part, text.values());
    }

    @Override
    public Kind kindOf(SQLException e) {
        return switch (e.getErrorCode()) {
            case 90131 -> Kind.CONTENDED; // concurrent update
            case 90007, 90028, 90031 -> Kind.UNREACHABLE; // closed, I/O errors
            case 90079, 90096 -> Kind.MISCONFIGURED; // no such schema, not enough rights
            default -> super.kindOf(e);
        };
    }

    /** H2 would read and sort the whole queue for a list of lanes. */
    @Override
    public int lanesPerQuery() {
        return 1;
    }
}
