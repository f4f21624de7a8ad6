package io.cdioutbox.internal.jdbc.sql;

/**
 * A statement as the source has it: with the default table prefix, and with each {@link SqlPlaceholder} unexpanded.
 *
 * @param access how the statement uses its table, which decides its time limit and the settings that a dialect adds
 */
public record Sql(String text, Access access) {

    public static Sql plain(String text) {
        return new Sql(text, Access.PLAIN);
    }

    public static Sql indexed(String text) {
        return new Sql(text, Access.INDEXED);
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
        /** It needs no special treatment. */
        PLAIN,
        /** It changes the schema, which may take long. */
        MIGRATING,
        /** It must read in the order of an index, however small the table was when the statement was planned. */
        INDEXED,
        /** A query with no parameters that is never prepared, and so is planned for the table as it is now. */
        REPLANNED,
        /** It may read a whole table, and is planned for the table as it is now. */
        SCANNING,
        /** It finds its rows through an index, and waits a limited time for their locks. */
        LOCKING,
        /**
         * Like {@link #LOCKING}, and the locks are freed if this node freezes. Never use it in a user's transaction.
         */
        FENCED,
        /** Like {@link #FENCED}, for the delete that ends a transaction. If it deletes nothing, that rolls back. */
        ACKNOWLEDGING;

        public boolean takesLocks() {
            return this == LOCKING || this == FENCED || this == ACKNOWLEDGING;
        }
    }
}
