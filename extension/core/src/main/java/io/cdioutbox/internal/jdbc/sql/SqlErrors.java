package io.cdioutbox.internal.jdbc.sql;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import io.cdioutbox.internal.store.Transactions;
import java.net.SocketTimeoutException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.util.Set;

/** Turns a driver's exception into a {@link StoreException} that quotes no data from any row. */
public final class SqlErrors {
    /**
     * The SQLState classes whose messages are about connections, rights, names and resources, and never hold values.
     */
    private static final Set<String> QUOTABLE = Set.of("08", "0A", "25", "28", "3D", "3F", "42", "53", "55", "57");

    private static final String TWO_DATA_SOURCES = ". If the database is up, the likely cause is that this transaction"
            + " already uses another data source, and the two are not both XA. Set outbox.datasource to the persistence"
            + " unit's jta-data-source.";

    private SqlErrors() {}

    public static StoreException misconfigured(String message) {
        return new StoreException(Kind.MISCONFIGURED, message, null);
    }

    public static boolean isNetworkTimeout(SQLException e) {
        return Causes.chain(e).stream().anyMatch(SocketTimeoutException.class::isInstance);
    }

    public static StoreException noConnection(SQLException e, Transactions transactions) {
        String message = "The outbox got no connection from its data source: " + e.getMessage();
        if (!transactions.isActive()) {
            return new StoreException(Kind.UNREACHABLE, message, e);
        }
        // A pool also refuses a transaction that is marked for rollback, even though the database is up.
        Kind kind = transactions.isDoomed() && !isLostConnection(e) ? Kind.REFUSED : Kind.UNREACHABLE;
        return new StoreException(kind, message + TWO_DATA_SOURCES, e);
    }

    /**
     * Finds the driver's exception. While it prepares a statement, Payara wraps that in one with no SQLState or code.
     */
    public static SQLException fromDriver(SQLException thrown) {
        for (Throwable cause : Causes.chain(thrown)) {
            if (cause instanceof SQLException e && !isBare(e)) {
                return e;
            }
        }
        return thrown;
    }

    /**
     * Drivers quote rows in their messages and causes, so the cause of the result is a copy of {@code e} without them.
     */
    public static StoreException failed(SQLException e, Kind kind, String statement) {
        String state = e.getSQLState();
        String reason = "SQLState " + state + ", error code " + e.getErrorCode();
        // SQL Server's SQLStates carry no meaning, so the kind counts too.
        boolean quotable = state == null
                || QUOTABLE.contains(stateClass(e))
                || kind == Kind.UNREACHABLE
                || kind == Kind.MISCONFIGURED;
        if (quotable && !(e instanceof BatchUpdateException)) {
            reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("") + " (" + reason + ")";
        }
        var cause = new SQLException(e.getClass().getName() + ": " + reason, state, e.getErrorCode());
        cause.setStackTrace(e.getStackTrace());
        String start = statement.replaceAll("\\s+", " ").replaceFirst("(?<=^.{60}).+", "...");
        // Liberty enlists a connection at its first statement, so that is where a second data source is refused.
        String remedy = "";
        if (reason.startsWith("enlist")) {
            remedy = TWO_DATA_SOURCES;
            cause.initCause(e.getCause()); // It says why, and the database has seen no row yet.
        }
        return new StoreException(kind, "The outbox's statement \"" + start + "\" failed: " + reason + remedy, cause);
    }

    /** Classifies an exception by its JDBC class and its standard SQLState. */
    public static Kind standardKind(SQLException e) {
        if (e instanceof SQLTimeoutException
                || e instanceof SQLTransactionRollbackException
                || stateClass(e).equals("40")) {
            return Kind.CONTENDED;
        }
        if (isLostConnection(e)) {
            return Kind.UNREACHABLE;
        }
        return stateClass(e).equals("42") ? Kind.MISCONFIGURED : Kind.REFUSED;
    }

    public static String stateClass(SQLException e) {
        String state = e.getSQLState();
        return state == null || state.length() < 2 ? "" : state.substring(0, 2);
    }

    private static boolean isBare(SQLException e) {
        return e.getClass() == SQLException.class && e.getSQLState() == null && e.getErrorCode() == 0;
    }

    private static boolean isLostConnection(SQLException e) {
        return Causes.chain(e).stream().anyMatch(StoreException::isLostConnection);
    }
}
