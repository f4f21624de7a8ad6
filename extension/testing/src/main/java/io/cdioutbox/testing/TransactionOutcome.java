package io.cdioutbox.testing;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;

/** Whether a transaction has been rolled back. An active transaction has only one, so identity tells them apart. */
final class TransactionOutcome implements Synchronization {

    private volatile boolean rolledBack;

    private TransactionOutcome() {}

    /** That of the calling thread's transaction. With no transaction, nothing is rolled back. */
    static TransactionOutcome current() {
        var transaction = Narayana.INSTANCE.registry();
        var outcome = new TransactionOutcome();
        int status = transaction.getTransactionStatus();
        if (status != Status.STATUS_ACTIVE) {
            outcome.rolledBack = status == Status.STATUS_MARKED_ROLLBACK;
        } else if (transaction.getResource(TransactionOutcome.class) instanceof TransactionOutcome known) {
            return known;
        } else {
            transaction.registerInterposedSynchronization(outcome);
            transaction.putResource(TransactionOutcome.class, outcome);
        }
        return outcome;
    }

    boolean isRolledBack() {
        return rolledBack;
    }

    @Override
    public void beforeCompletion() {}

    @Override
    public void afterCompletion(int status) {
        rolledBack = status != Status.STATUS_COMMITTED;
    }
}
