package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Proves that a data source's connections follow JTA. Nothing but trying it tells, and every promise rests on it. */
final class TransactionProbe {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private TransactionProbe() {}

    /** It writes an event id, which the clean-up removes in time if this node dies here. */
    static void run(Jdbc jdbc, long now) {
        Transactions transactions = jdbc.transactions();
        byte[] hash = EventIds.unique();
        long firedAt = now + Duration.ofDays(1).toMillis();
        rolledBack(transactions, () -> EventIds.claim(jdbc, hash, firedAt));
        if (EventIds.forget(jdbc, hash)) {
            throw notJta("outlived the rollback of its transaction");
        }
        try {
            transactions.inNew(TIMEOUT, () -> EventIds.claim(jdbc, hash, firedAt));
        } catch (Transactions.CommitFailed e) {
            throw new StoreException(StoreException.Kind.UNREACHABLE, "A write to the outbox did not commit", e);
        }
        if (!EventIds.forget(jdbc, hash)) {
            throw notJta("was gone after its transaction had committed");
        }
    }

    /** Tells what the work found, in a transaction that is then rolled back. */
    static boolean rolledBack(Transactions transactions, BooleanSupplier work) {
        try {
            return transactions.<Boolean>inNew(TIMEOUT, () -> {
                throw new RollBack(work.getAsBoolean());
            });
        } catch (RollBack expected) {
            return expected.found;
        }
    }

    private static StoreException notJta(String fate) {
        return Faults.misconfigured("The outbox's data source does not take part in JTA transactions: a write " + fate
                + ". Make it a JTA data source, or name one in outbox.datasource.");
    }

    private static final class RollBack extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final boolean found;

        RollBack(boolean found) {
            this.found = found;
        }
    }
}
