package io.cdioutbox.internal.store;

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

    public enum Kind {
        /** No connection could be had, or it broke. */
        UNREACHABLE,
        /** A lock was not granted in time, or the statement lost a deadlock or a serialization conflict. */
        CONTENDED,
        /** The database refused the statement. */
        REFUSED,
        /** The schema, the dialect or the data source cannot be used until someone mends it. */
        MISCONFIGURED
    }
}
