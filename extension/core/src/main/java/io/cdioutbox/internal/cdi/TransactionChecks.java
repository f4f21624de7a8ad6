package io.cdioutbox.internal.cdi;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.transaction.BeforeCommitSteps;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionSynchronizationRegistry;

/** Catches what application code on a worker can do to a transaction without throwing. */
final class TransactionChecks {
    private final Platform platform;
    private final Runnable statement;

    TransactionChecks(Platform platform, Runnable statement) {
        this.platform = platform;
        this.statement = statement;
    }

    /**
     * Has the current transaction end with a statement. After an SQL error that someone swallowed, PostgreSQL answers a
     * commit with a silent rollback, but fails a statement.
     */
    void verifyAtCommit() {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE && registry.getResource(this) == null) {
            registry.putResource(this, true);
            BeforeCommitSteps.of(registry).add(statement);
        }
    }

    /** Runs work that starts with no transaction, and fails it if it leaves one open for the worker's next statements. */
    void leavingNoneOpen(Runnable work) {
        boolean leftOpen;
        try {
            work.run();
        } finally {
            leftOpen = rollBackIfOpen();
        }
        if (leftOpen) {
            throw new IllegalStateException(
                    "A transaction was begun and left open, and has been rolled back. Commit it before returning.");
        }
    }

    private boolean rollBackIfOpen() {
        if (platform.transactionRegistry().getTransactionStatus() == Status.STATUS_NO_TRANSACTION) {
            return false;
        }
        try {
            platform.userTransaction().rollback();
            return true;
        } catch (SystemException e) {
            throw new IllegalStateException("A transaction was left open, and could not be rolled back", e);
        }
    }
}
