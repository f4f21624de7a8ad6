package io.cdioutbox.internal.publish;

import io.cdioutbox.internal.store.StoreException;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Supplier;

/** Explains why a cancel or a replacement got no lock. It never shows the name, which may be personal data. */
final class NameConflicts {
    /** Those of Oracle, MySQL and H2. SQL Server's is left out, since MySQL uses it for a lock timeout. */
    private static final Set<Integer> DEADLOCK_CODES = Set.of(60, 1213, 40001);

    private NameConflicts() {}

    /** {@code types} names the events whose names the change locks. */
    static <T> T explained(Supplier<String> types, Supplier<T> change) {
        try {
            return change.get();
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.CONTENDED) {
                throw e;
            }
            String reason = isDeadlock(e)
                    ? "this transaction was in a deadlock with another. Run it again. To avoid that, lock your own rows"
                            + " first, and cancel several names in the same order everywhere."
                    : "another transaction holds that name, or is in conflict with this one. Run this one again, and keep the"
                            + " transactions that call cancel short.";
            throw new StoreException(
                    e.kind(),
                    "An event of " + types.get() + " could not be cancelled or replaced by its name: " + reason,
                    e);
        }
    }

    private static boolean isDeadlock(StoreException e) {
        return e.getCause() instanceof SQLException sql
                && ("40P01".equals(sql.getSQLState()) || DEADLOCK_CODES.contains(sql.getErrorCode()));
    }
}
