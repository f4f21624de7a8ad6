package io.cdioutbox.internal.publish;

import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.store.StoreException;
import java.util.function.Supplier;

/** Explains why a cancel or a replacement got no lock. It never shows the name, which may be personal data. */
final class NameConflicts {
    private NameConflicts() {}

    /** {@code types} names the events whose names the change locks. */
    static <T> T explained(Supplier<String> types, Supplier<T> change) {
        try {
            return change.get();
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.CONTENDED) {
                throw e;
            }
            String reason = Causes.lostDeadlock(e)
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
}
