package io.cdioutbox.internal.jdbc.sql;

/**
 * A statement as it is written in the source: with the default table prefix, and with each {@link SqlPlaceholder} by name.
 *
 * @param access what the dialect should make sure of while it runs
 */
public record Sql(String text, Access access) {

    public static Sql plain(String text) {
        return new Sql(text, Access.PLAIN);
    }

    public static Sql indexed(String text) {
        return new Sql(text, Access.INDEXED);
    }

    public static Sql replanned(String text) {
        return new Sql(text, Access.REPLANNED);
    }

    public static Sql scanning(String text) {
        return new Sql(text, Access.SCANNING);
    }

    public static Sql locking(String text) {
        return new Sql(text, Access.LOCKING);
    }

    public static Sql fenced(String text) {
        return new Sql(text, Access.FENCED);
    }

    public enum Access {
        /** Nothing. */
        PLAIN,
        /** It changes the schema, which may take long. */
        MIGRATING,
        /** It reads in the order of an index, however small the table was when the statement was planned. */
        INDEXED,
        /** A query with no parameters that is never prepared, and so is planned for the table as it is now. */
        REPLANNED,
        /** It may read a whole table, and is planned for the table as it is now. */
        SCANNING,
        /** It finds its rows by an index, and waits for their locks only so long. */
        LOCKING,
        /** As {@link #LOCKING}, and frees its rows if this node freezes. Never for a transaction of the user's. */
        FENCED,
        /** As {@link #FENCED}, for a delete on the happy path: its transaction rolls back if it deletes nothing. */
        ACKNOWLEDGING;

        public boolean takesLocks() {
            return this == LOCKING || this == FENCED || this == ACKNOWLEDGING;
        }
    }
}
