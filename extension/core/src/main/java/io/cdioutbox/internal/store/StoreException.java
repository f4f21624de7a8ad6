package io.cdioutbox.internal.store;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** The store could not do what was asked. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;

    public StoreException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether this one exception, the store's or a driver's, reports a lost connection. Its causes are not read. */
    public static boolean isLostConnection(Throwable thrown) {
        if (thrown instanceof SQLException sql) {
            // Class 08 is the standard's "connection exception". PostgreSQL ends a session with 57P or 25P03.
            String state = String.valueOf(sql.getSQLState());
            return state.startsWith("08")
                    || state.startsWith("57P")
                    || state.equals("25P03")
                    || sql instanceof SQLTransientConnectionException
                    || sql instanceof SQLNonTransientConnectionException
                    || sql instanceof SQLRecoverableException;
        }
        return thrown instanceof StoreException store && store.kind == Kind.UNREACHABLE;
    }

    public enum Kind {
        /** No connection could be had, or it broke. */
        UNREACHABLE,
        /** A lock was not granted in time, or the statement lost a deadlock or a serialization conflict. */
        CONTENDED,
        /** The database refused the statement. */
        REFUSED,
        /** The schema, the dialect or the data source cannot be used until someone fixes it. */
        MISCONFIGURED
    }
}
