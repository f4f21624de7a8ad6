package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Microsoft SQL Server, from version 2016. A duplicate key error may force a distributed transaction to roll back, so
 * the schema declares the keys that can meet duplicates with IGNORE_DUP_KEY.
 */
final class SqlServerDialect extends Dialect {

    SqlServerDialect() {
        super("sqlserver", "DATEDIFF_BIG(millisecond, CAST('1970-01-01' AS datetime2), SYSUTCDATETIME())");
    }

    /** A read that takes locks sees no single snapshot, and waits for every transaction that is firing. */
    @Override
    public void verify(SqlRunner jdbc) {
        Sql sql = Sql.plain("SELECT is_read_committed_snapshot_on FROM sys.databases WHERE database_id = DB_ID()");
        if (!jdbc.query(sql, row -> row.getBoolean(1)).contains(true)) {
            throw SqlErrors.misconfigured("The outbox keeps events in order by reading from snapshots, which this"
                    + " database has switched off. Run: ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT ON");
        }
    }

    @Override
    public String databaseIdentity() {
        return "SELECT CAST(SERVERPROPERTY('ServerName') AS nvarchar(256))";
    }

    @Override
    public Optional<Sql> schemasWithTables() {
        return Optional.of(Sql.plain("""
                SELECT QUOTENAME(DB_NAME()) + '.' + QUOTENAME(SCHEMA_NAME(schema_id)),
                    CASE WHEN object_id = OBJECT_ID('outbox_delivery') THEN 1 ELSE 0 END
                FROM sys.tables WHERE name = 'outbox_delivery'"""));
    }

    /** At a higher level a read takes locks, whatever the database's option says. */
    @Override
    public void verifyIsolation(int level) {
        if (level == Connection.TRANSACTION_REPEATABLE_READ || level == Connection.TRANSACTION_SERIALIZABLE) {
            throw SqlErrors.misconfigured("The outbox keeps events in order by reading from snapshots, which SQL Server"
                    + " does not do at this data source's isolation level. Set it to READ COMMITTED: on Liberty, with"
                    + " isolationLevel=\"TRANSACTION_READ_COMMITTED\".");
        }
    }

    @Override
    String textOf(SqlPlaceholder placeholder) {
        return switch (placeholder) {
            case LIMIT -> "OFFSET 0 ROWS FETCH NEXT ? ROWS ONLY";
            case BY_LANE -> "WITH (INDEX (by_lane))";
            case IN_SHARDS -> "SUBSTRING(?, id % " + Shards.COUNT + " + 1, 1) = '1'";
            default -> super.textOf(placeholder);
        };
    }

    @Override
    boolean limitsLockWaits() {
        return false;
    }

    @Override
    public String concat(String first, String second) {
        return "CONCAT(" + first + ", " + second + ")";
    }

    @Override
    public Clause contains(Clause text, Object part) {
        return Clause.of("CHARINDEX(?, " + text.text() + ") > 0", part, text.values());
    }

    @Override
    public Kind kindOf(SQLException e) {
        if ("HY008".equals(e.getSQLState())) {
            return Kind.CONTENDED; // the query timeout
        }
        return switch (e.getErrorCode()) {
            case 1205, 1222, 3960 -> Kind.CONTENDED; // deadlock, lock timeout, update conflict
            case 1101, 1105, 9002, 3906 -> Kind.UNREACHABLE; // full files, a full log, read-only
            case 40197, 40501, 40613 -> Kind.UNREACHABLE; // Azure is failing over, busy or unavailable
            case 207, 208, 229, 262, 2760 -> Kind.MISCONFIGURED; // no such column or table, no right, no such schema
            default -> super.kindOf(e);
        };
    }
}
