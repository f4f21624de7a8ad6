package io.cdioutbox.internal.jdbc.schema;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Checks that a data source's connections take part in JTA transactions. Every guarantee depends on that, and the only
 * way to find out is to try it.
 */
final class TransactionProbe {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private TransactionProbe() {}

    /** It writes an event id, which the clean-up removes in time if this node dies here. */
    static void run(Jdbc jdbc, long now) {
        Transactions transactions = jdbc.transactions();
        byte[] hash = EventIdTable.unique();
        long firedAt = now + Duration.ofDays(1).toMillis();
        rolledBack(transactions, () -> EventIdTable.claim(jdbc, hash, firedAt));
        if (EventIdTable.forget(jdbc, hash)) {
            throw notJta("outlived the rollback of its transaction");
        }
        try {
            transactions.inNew(TIMEOUT, () -> EventIdTable.claim(jdbc, hash, firedAt));
        } catch (Transactions.CommitFailed e) {
            throw new StoreException(StoreException.Kind.UNREACHABLE, "A write to the outbox did not commit", e);
        }
        if (!EventIdTable.forget(jdbc, hash)) {
            throw notJta("was gone after its transaction had committed");
        }
    }

    /** Runs the work in a transaction that is then rolled back, and returns its result. */
    static boolean rolledBack(Transactions transactions, BooleanSupplier work) {
        try {
            return transactions.<Boolean>inNew(TIMEOUT, () -> {
                throw new RollBack(work.getAsBoolean());
            });
        } catch (RollBack expected) {
            return expected.result;
        }
    }

    private static StoreException notJta(String symptom) {
        return SqlErrors.misconfigured("The outbox's data source does not take part in JTA transactions: a write "
                + symptom + ". Make it a JTA data source, or name one in outbox.datasource.");
    }

    private static final class RollBack extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final boolean result;

        RollBack(boolean result) {
            this.result = result;
        }
    }
}
