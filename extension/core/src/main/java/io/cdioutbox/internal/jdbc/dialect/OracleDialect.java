package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SqlPlaceholder;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.sql.SQLException;
import java.util.Optional;

/** Oracle Database, from version 19. */
public final class OracleDialect extends Dialect {

    @Override
    public String name() {
        return "oracle";
    }

    @Override
    public boolean isTested() {
        return false;
    }

    /** Whole days, and the time of day from its digits, because a DATE has no fractions of a second. */
    @Override
    public String now() {
        return """
                ((TRUNC(SYS_EXTRACT_UTC(SYSTIMESTAMP)) - DATE '1970-01-01') * 86400000
                    + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'SSSSSFF3')))""";
    }

    @Override
    public void verify(Jdbc jdbc) {
        Sql sql = Sql.plain("SELECT value FROM nls_database_parameters WHERE parameter = 'NLS_CHARACTERSET'");
        String charset = jdbc.query(sql, row -> row.getString(1)).get(0);
        if (!charset.equals("AL32UTF8")) {
            throw SqlErrors.misconfigured("The database's character set is " + charset
                    + ", which would change some characters of a payload. Use a database with AL32UTF8.");
        }
    }

    /** Sorting text follows the session's language, and the JVM's locale sets that. Comparing text does not. */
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

    @Override
    public String phrase(SqlPlaceholder phrase) {
        return switch (phrase) {
            case LANE_ORDER -> "lane, id";
            case ID_ORDER -> "NLSSORT(delivery_id, 'NLS_SORT = BINARY')";
            case HAS_KEY -> "DBMS_LOB.COMPARE(event_key, TO_CLOB(?)) = 0";
            default -> super.phrase(phrase);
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
    public boolean boundsLockWaits() {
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
