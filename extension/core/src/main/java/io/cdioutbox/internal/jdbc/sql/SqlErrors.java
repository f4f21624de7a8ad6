package io.cdioutbox.internal.jdbc.sql;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import io.cdioutbox.internal.store.Transactions;
import java.net.SocketTimeoutException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;

/** Turns what a driver throws into a {@link StoreException} that holds nothing of a row. */
public final class SqlErrors {
    /** The SQLState classes whose messages speak of connections, rights, names and resources, never of values. */
    private static final Set<String> QUOTABLE = Set.of("08", "0A", "25", "28", "3D", "3F", "42", "53", "55", "57");

    private static final String TWO_DATA_SOURCES = ". If the database is up, the likely cause is that this transaction"
            + " already uses another data source, and the two are not both XA. Set outbox.datasource to the persistence"
            + " unit's jta-data-source.";

    private SqlErrors() {}

    public static StoreException misconfigured(String message) {
        return new StoreException(Kind.MISCONFIGURED, message, null);
    }

    public static StoreException cannotKeepOrder(String database, String remedy) {
        return misconfigured("The outbox's database is " + database + ". Order needs one server that takes all writes,"
                + " and whose ids rise across connections and restarts. Use " + remedy + ".");
    }

    /** Whether a network timeout has struck. */
    public static boolean isSilence(SQLException e) {
        return Causes.chain(e).stream().anyMatch(SocketTimeoutException.class::isInstance);
    }

    /** At start there are two kinds: what may pass by itself, and what someone must mend. */
    public static StoreException whilePreparing(StoreException e) {
        return switch (e.kind()) {
            case UNREACHABLE, MISCONFIGURED -> e;
            case CONTENDED -> new StoreException(Kind.UNREACHABLE, String.valueOf(e.getMessage()), e);
            case REFUSED -> new StoreException(Kind.MISCONFIGURED, String.valueOf(e.getMessage()), e);
        };
    }

    public static StoreException noConnection(SQLException e, Transactions transactions) {
        String message = "The outbox got no connection from its data source: " + e.getMessage();
        if (!transactions.isActive()) {
            return new StoreException(Kind.UNREACHABLE, message, e);
        }
        // A pool also refuses a transaction that is doomed, which says nothing about the database.
        Kind kind = transactions.isDoomed() && !isConnectionFault(e) ? Kind.REFUSED : Kind.UNREACHABLE;
        return new StoreException(kind, message + TWO_DATA_SOURCES, e);
    }

    /** Payara hides what a driver throws while preparing a statement behind a bare exception of its own. */
    public static SQLException fromDriver(SQLException thrown) {
        for (Throwable cause : Causes.chain(thrown)) {
            if (cause instanceof SQLException e && !isBare(e)) {
                return e;
            }
        }
        return thrown;
    }

    /** Drivers quote rows in messages and causes, so the cause is a copy of {@code e} without them. */
    public static StoreException failed(SQLException e, Kind kind, String statement) {
        String state = e.getSQLState();
        String reason = "SQLState " + state + ", error code " + e.getErrorCode();
        // SQL Server's states tell nothing, so the kind has a say too.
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
        String remedy = reason.startsWith("enlist") ? TWO_DATA_SOURCES : "";
        return new StoreException(kind, "The outbox's statement \"" + start + "\" failed: " + reason + remedy, cause);
    }

    /** The kind by the classes of JDBC and the SQLStates of the standard. */
    public static Kind standardKind(SQLException e) {
        if (e instanceof SQLTimeoutException
                || e instanceof SQLTransactionRollbackException
                || stateClass(e).equals("40")) {
            return Kind.CONTENDED;
        }
        if (isConnectionFault(e)) {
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

    private static boolean isConnectionFault(Throwable fault) {
        return fault instanceof SQLRecoverableException
                || fault instanceof SQLTransientConnectionException
                || fault instanceof SQLNonTransientConnectionException
                || (fault instanceof SQLException e && stateClass(e).equals("08"))
                || (fault.getCause() != null && isConnectionFault(fault.getCause()));
    }
}
