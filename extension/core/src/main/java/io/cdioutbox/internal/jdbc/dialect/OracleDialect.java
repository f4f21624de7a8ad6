package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.SQLException;
import java.util.Optional;

/** Oracle Database, from version 19. */
final class OracleDialect extends Dialect {

    OracleDialect() {
        // A DATE has no fractions of a second, so this adds the whole days and the formatted time of day.
        super("oracle", """
                ((TRUNC(SYS_EXTRACT_UTC(SYSTIMESTAMP)) - DATE '1970-01-01') * 86400000
                    + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'SSSSSFF3')))""");
    }

    @Override
    public void verify(SqlRunner jdbc) {
        Sql sql = Sql.plain("SELECT value FROM nls_database_parameters WHERE parameter = 'NLS_CHARACTERSET'");
        String charset = jdbc.query(sql, row -> row.getString(1)).get(0);
        if (!charset.equals("AL32UTF8")) {
            throw SqlErrors.misconfigured("The database's character set is " + charset
                    + ", which would change some characters of a payload. Use a database with AL32UTF8.");
        }
    }

    @Override
    public String databaseIdentity() {
        return "SELECT SYS_CONTEXT('USERENV', 'DB_UNIQUE_NAME') || '/' || SYS_CONTEXT('USERENV', 'CON_NAME') FROM dual";
    }

    @Override
    public Optional<Sql> schemasWithTables() {
        return Optional.of(Sql.plain("""
                SELECT CHR(34) || owner || CHR(34),
                    CASE WHEN owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 1 ELSE 0 END
                FROM all_tables WHERE table_name = UPPER('outbox_delivery')"""));
    }

    /** A CLOB cannot be compared. */
    @Override
    public boolean groupsByLongText() {
        return false;
    }

    @Override
    String textOf(SqlPlaceholder placeholder) {
        return switch (placeholder) {
            case LANE_ORDER -> "lane, id";
            // Sorting follows the session's language, which the JVM's locale sets. Comparing does not.
            case ID_ORDER -> "NLSSORT(delivery_id, 'NLS_SORT = BINARY')";
            case TRACE_HASH -> "TO_CHAR(SUBSTR(last_trace, -32))";
            case HAS_KEY -> "DBMS_LOB.COMPARE(event_key, TO_CLOB(?)) = 0";
            default -> super.textOf(placeholder);
        };
    }

    @Override
    public boolean isDuplicate(SQLException e) {
        return e.getErrorCode() == 1 || e.getErrorCode() == 955; // unique constraint, name already used
    }

    /** A deadlock undoes only the statement. */
    @Override
    public boolean restartsTransactions() {
        return false;
    }

    @Override
    boolean limitsLockWaits() {
        return false;
    }

    @Override
    public Kind kindOf(SQLException e) {
        return switch (e.getErrorCode()) {
            case 54, 60, 1013, 2049, 8177 -> Kind.CONTENDED; // busy, deadlock, timeouts, cannot serialize
            case 1536, 1652, 1653, 1654, 1688, 1691, 30036 -> Kind.UNREACHABLE; // no space
            case 257, 16000 -> Kind.UNREACHABLE; // the archiver is stuck, read-only
            default -> super.kindOf(e);
        };
    }
}
