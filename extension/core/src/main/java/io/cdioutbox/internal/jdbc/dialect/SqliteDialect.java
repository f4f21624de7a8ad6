package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** SQLite, which has one writer at a time. */
final class SqliteDialect extends Dialect {
    SqliteDialect() {
        super("sqlite", "CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER)");
    }

    @Override
    public String databaseIdentity() {
        return "SELECT file FROM pragma_database_list WHERE name = 'main'";
    }

    @Override
    String textOf(SqlPlaceholder placeholder) {
        return switch (placeholder) {
            case LIMIT -> "LIMIT ?";
            case IN_SHARDS -> "substr(?, id % " + Shards.COUNT + " + 1, 1) = '1'";
            case TRACE_HASH -> "substr(last_trace, -32)";
            case IF_ABSENT -> "ON CONFLICT DO NOTHING";
            default -> super.textOf(placeholder);
        };
    }

    /**
     * No mark is needed, since a conflict undoes only the statement. A row would hold the write lock while a handler
     * runs.
     */
    @Override
    public Optional<BooleanSupplier> markWithoutRow(SqlRunner jdbc) {
        return Optional.of(() -> true);
    }

    /** The driver gives no SQLState, only SQLite's primary result code. */
    @Override
    public Kind kindOf(SQLException e) {
        return switch (e.getErrorCode()) {
            case 5, 6 -> Kind.CONTENDED; // BUSY, LOCKED
            case 10, 13, 14 -> Kind.UNREACHABLE; // IOERR, FULL, CANTOPEN
            case 1, 8, 17 -> Kind.MISCONFIGURED; // READONLY; ERROR or SCHEMA, for a missing table
            default -> super.kindOf(e);
        };
    }
}
